#include <algorithm>
#include <filesystem>

#include "../files.h"
#include "../key.h"
#include "../made_up_inputs.h"
#include "../paths.h"
#include "../table.h"
#include "../text.h"
#include "../timing.h"
#include "accuracy.h"
#include "flags.h"
#include "parallel.h"

namespace sporeling::cli {
namespace {

constexpr int kMaxThreads = 1024;
constexpr std::string_view kOfThePool = "Changes nothing: all workers share one pool of threads";

constexpr Flag kFlags[] = {
    {"modelFile", "", "The model, in any format that Sporeling loads"},
    {"modelType", "MindIR", "MindIR or MindIR_Lite; the content tells the format"},
    {"inDataFile", "", "A file of raw elements for each input, between commas. Without any they are made up"},
    {"inputShapes", "", "The inputs' sizes in order, as in 1,3,224,224:1,8"},
    {"inputShape", "", "The same by name, as in a:1,3,224,224;b:1,8"},
    {"configFile", "", "An INI file, as Model::LoadConfig takes it"},
    {"numThreads", "2", "Threads to compute with"},
    {"cpuBindMode", "1", "0 for any cores, 1 for the fastest, 2 for the slowest"},
    {"cpuCoreList", "", "The cores to run on, as in 0,1"},
    {"enableFp16", "false", "Lets products round their operands to bfloat16, or a GPU use float16"},
    {"enableParallel", "false", "Changes nothing: every step uses all the threads"},
    {"interOpParallelNum", "1", "Changes nothing, for the same reason"},
    {"loopCount", "10", "Runs to time"},
    {"warmUpLoopCount", "3", "Runs before those"},
    {"timeProfiling", "false", "Also prints the time of each step"},
    {"benchmarkDataFile", "", "Expected outputs. With it the model runs once, and is not timed"},
    {"benchmarkDataType", "FLOAT", "Changes nothing: each output has its own type"},
    {"accuracyThreshold", "0.5", "The mean bias allowed, in percent"},
    {"cosineDistanceThreshold", "-1.1", "The least mean cosine allowed, if it is -1 or more"},
    {"decryptKey", "", "The model's key for AES-GCM, in hexadecimal"},
    {"cryptoLibPath", "", "A libcrypto to use instead of the system's"},
    {"perfEvent", "CYCLE", "Only for --perfProfiling"},
    {"enableParallelPredict", "false", "Times calls to a ModelParallelRunner, whose workers each have --numThreads"},
    {"workersNum", "2", "Its workers"},
    {"parallelNum", "2", "The threads that call it"},
    {"parallelTaskNum", "2", "The calls that each of those makes"},
    {"enableSharedThreadPool", "false", kOfThePool},
    {"threadNumLimitPerWorker", "", kOfThePool},
    {"threadNumRemainingPerWorker", "", kOfThePool},
    {"device", "CPU", "CPU, or GPU for an OpenCL device"},
    {"deviceId", "-1", "Which GPU; -1 is the first"},
    {"provider", "litert", "", "there are no other providers; leave the flag out"},
    {"perfProfiling", "false", "", "use --timeProfiling=true, or run this under perf stat"},
    {"enableGLTexture", "false", "", "there are no GL textures; leave the flag out"},
    {"delegateMode", "", "", "there are no built-in delegates; leave the flag out"},
    {"rankId", "-1", "", "it is for distributed runs; leave the flag out"},
    {"GroupInfoFile", "", "", "it is for distributed runs; leave the flag out"},
};

EngineOptions engine_of(const Flags& flags) {
  flags.one_of("modelType", {"MindIR", "MindIR_Lite"});
  const Shape cores = flags.integers("cpuCoreList", flags.string("cpuCoreList"));
  const bool is_gpu = flags.one_of("device", {"CPU", "GPU"}) == "GPU";
  const char* reduced = is_gpu ? "fp16" : "bf16";
  return {.threads = flags.integer("numThreads", 0, kMaxThreads),
          .device = is_gpu ? "gpu" : "cpu",
          .device_id = std::max(flags.integer("deviceId", -1, INT32_MAX), 0),
          .precision = flags.is_set("enableFp16") ? reduced : "fp32",
          .key = parse_key(flags.string("decryptKey"), "--decryptKey"),
          .crypto_library = flags.string("cryptoLibPath"),
          .config = flags.string("configFile"),
          .affinity_mode = flags.integer("cpuBindMode", 0, 2),
          .cores = {cores.begin(), cores.end()}};
}

void resize(const Flags& flags, LoadedModel& model) {
  const std::vector<Port>& inputs = model.declared_inputs();
  std::vector<ShapeArgument> given = flags.named_shapes("inputShape", inputs);
  for (const std::string_view part : split(flags.string("inputShapes"), ":"))
    given.push_back({std::nullopt, flags.integers("inputShapes", part)});
  const std::vector<std::optional<Shape>> matched = match_shapes(inputs, given);
  const std::vector<mindspore::MSTensor> tensors = model.api().GetInputs();
  std::vector<Shape> shapes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (is_dynamic(shapes.emplace_back(matched[i].value_or(tensors[i].Shape())))) {
      fail("input {} is {}: give its sizes with --inputShapes", quote(inputs[i].name), shape_text(shapes.back()));
    }
  }
  if (!given.empty()) check(model.api().Resize(tensors, shapes));
}

void read_input(const std::string& path, mindspore::MSTensor& input) try {
  InputFile file(path);
  if (input.DataType() == mindspore::DataType::kObjectTypeString) return set_strings(input, {file.read(SIZE_MAX)});
  const std::string bytes = file.read(input.DataSize() + 1);
  if (bytes.size() != input.DataSize()) {
    fail("it must hold the {} bytes of {}, {}", input.DataSize(), quote(input.Name()),
         type_text(input.DataType(), input.Shape()));
  }
  std::ranges::copy(bytes, writable_bytes(input).begin());
} catch (const std::runtime_error& error) {
  fail("cannot read {}: {}", quote(path), error.what());
}

void fill_inputs(const std::string& list, mindspore::Model& model) {
  const std::vector<std::string_view> paths =
      std::filesystem::exists(path_of(list)) ? std::vector<std::string_view>{list} : split(list, ", ");
  if (paths.empty()) return make_up_inputs(model);
  std::vector<mindspore::MSTensor> inputs = model.GetInputs();
  if (paths.size() != inputs.size())
    fail("--inDataFile has {} for {}", counted(paths.size(), "file"), counted(inputs.size(), "input"));
  for (size_t i = 0; i < inputs.size(); ++i) read_input(std::string(paths[i]), inputs[i]);
}

void print_profile(mindspore::Model& model, const Budget& budget) {
  const std::vector<StepTiming> steps = time_steps(model, budget);
  double total = 0;
  for (const StepTiming& step : steps) total += step.latency.mean;
  std::vector<Row> rows = {{"opName", "kernel", "avg(ms)", "percent"}};
  for (const StepTiming& step : steps)
    rows.push_back({step.node, step.kernel, text("{:f}", step.latency.mean), text("{:f}", step.latency.mean / total)});
  print(table(std::move(rows), "<<>>", ""));
}

void run(const Flags& flags, const std::string& name) {
  const Budget budget{static_cast<size_t>(flags.integer("loopCount", 1, kMaxRuns))};
  const int warm_ups = flags.integer("warmUpLoopCount", 0, kMaxRuns);
  const Thresholds thresholds{flags.real("accuracyThreshold"), flags.real("cosineDistanceThreshold")};
  LoadedModel model(flags.required("modelFile"), engine_of(flags));
  resize(flags, model);
  print(text("ModelPath = {}\nPrepareTime = {:g} ms\n", printable(flags.string("modelFile")),
             model.load_seconds() * 1e3));
  fill_inputs(flags.string("inDataFile"), model.api());
  if (!flags.string("benchmarkDataFile").empty()) {
    print("MarkAccuracy\n");
    check(model.api().Predict());
    check_accuracy(model.api(), flags.string("benchmarkDataFile"), thresholds);
  } else if (flags.is_set("enableParallelPredict")) {
    const ParallelLoad load{flags.integer("workersNum", 1, kMaxThreads), flags.integer("parallelNum", 1, kMaxThreads),
                            flags.integer("parallelTaskNum", 1, kMaxRuns)};
    const double seconds =
        time_parallel_calls(flags.string("modelFile"), engine_of(flags), load, model.api().GetInputs());
    print(text("parallel predict all run time: {:f} ms, for {}\n", seconds * 1e3,
               counted(static_cast<size_t>(load.callers) * load.calls_each, "call")));
  } else {
    print("Running warm up loops...\n");
    for (int i = 0; i < warm_ups; ++i) check(model.api().Predict());
    print("Running benchmark loops...\n");
    const Latency latency = time_runs(model.api(), budget);
    if (flags.is_set("timeProfiling")) print_profile(model.api(), budget);
    print(text("Model = {}, NumThreads = {}, MinRunTime = {:f} ms, MaxRuntime = {:f} ms, AvgRunTime = {:f} ms\n", name,
               model.engine().threads, latency.min, latency.max, latency.mean));
  }
  print(text("Run Benchmark {} Success.\n", name));
}

}  // namespace
}  // namespace sporeling::cli

int main(int argc, char** argv) {
  using namespace sporeling::cli;
  return run_benchmark(argc, argv, "Times a model or checks its outputs, with the flags of MindSpore Lite's benchmark.",
                       kFlags, "Benchmark", run);
}
