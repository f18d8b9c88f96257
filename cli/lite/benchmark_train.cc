#include <algorithm>

#include "../files.h"
#include "../made_up_inputs.h"
#include "../stopwatch.h"
#include "../table.h"
#include "../text.h"
#include "../timing.h"
#include "accuracy.h"
#include "flags.h"
#include "include/api/serialization.h"

namespace sporeling::cli {
namespace {

using mindspore::Model;
using mindspore::MSCallBackParam;
using mindspore::MSTensor;
using mindspore::Serialization;

constexpr Flag kFlags[] = {
    {"modelFile", "", "A training graph, as .ms or MindIR"},
    {"bbModelFile", "", "A frozen backbone to put before it"},
    {"inDataFile", "",
     "The prefix of 1.bin, 2.bin and so on, which hold whole batches of each input. Without it they are made up"},
    {"inputShapes", "", "The inputs' sizes in order, as in 32,28,28,1:32"},
    {"expectedDataFile", "", "The same for the first batch's outputs after training, in the order of their names"},
    {"accuracyThreshold", "0.5", "The mean bias allowed, in percent"},
    {"epochs", "1", "Times to go through the batches"},
    {"warmUpLoopCount", "0", "Changes nothing: every step trains"},
    {"numThreads", "1", "Threads to compute with"},
    {"lossName", "", "Parts of the names of the loss's nodes, between commas"},
    {"virtualBatch", "false", "Updates once for as many steps as there are epochs"},
    {"enableFp16", "false", "Lets products round their operands to bfloat16"},
    {"exportFile", "", "Where to write the training graph, which is then checked too"},
    {"inferenceFile", "", "The same for the inference graph"},
    {"timeProfiling", "false", "Also prints the time of each node"},
    {"layerCheckSum", "false", "Prints the sum of each node's first output"},
    {"unifiedApi", "false", "Changes nothing: there is one engine"},
};

std::string read_numbered(const std::string& prefix, size_t index, const MSTensor& tensor) {
  const std::string path = text("{}{}.bin", prefix, index + 1);
  try {
    std::string bytes = InputFile(path).read(SIZE_MAX);
    if (!bytes.empty() && tensor.DataSize() > 0 && bytes.size() % tensor.DataSize() == 0) return bytes;
    fail("it must hold whole batches of {}, {}", quote(tensor.Name()), type_text(tensor.DataType(), tensor.Shape()));
  } catch (const std::runtime_error& error) {
    fail("cannot read {}: {}", quote(path), error.what());
  }
}

/// A model with its data.
class Trial {
 public:
  Trial(const Flags& flags, const std::string& path, const std::string& backbone_path) : flags_(flags) {
    const Stopwatch stopwatch;
    const auto context = context_for(
        {.threads = flags.integer("numThreads", 0, 1024), .precision = flags.is_set("enableFp16") ? "bf16" : "fp32"});
    const auto config = std::make_shared<mindspore::TrainCfg>();
    const std::vector<std::string_view> names = split(flags.string("lossName"), ",");
    if (!names.empty()) config->SetLossName({names.begin(), names.end()});
    const auto cell_of = [](const std::string& file) {
      mindspore::Graph graph;
      check(Serialization::Load(file, mindspore::kMindIR, &graph));
      return mindspore::GraphCell(graph);
    };
    check(backbone_path.empty() ? model_.Build(cell_of(path), context, config)
                                : model_.BuildTransferLearning(cell_of(backbone_path), cell_of(path), context, config));
    std::vector<Shape> shapes;
    for (const std::string_view part : split(flags.string("inputShapes"), ":"))
      shapes.push_back(flags.integers("inputShapes", part));
    shapes.resize(std::min(shapes.size(), model_.GetInputs().size()));  // An inference graph has no labels.
    if (!shapes.empty()) check(model_.Resize(model_.GetInputs(), shapes));
    print(text("PrepareTime = {:g} ms\n", stopwatch.seconds() * 1e3));

    if (flags.string("inDataFile").empty()) {
      make_up_inputs(model_);
      return;
    }
    for (const MSTensor& input : model_.GetInputs()) {
      const size_t batches =
          files_.emplace_back(read_numbered(flags.string("inDataFile"), files_.size(), input)).size() /
          input.DataSize();
      if (files_.size() > 1 && batches != batches_)
        fail("the files of --inDataFile hold {} and {} batches", batches_, batches);
      batches_ = batches;
    }
  }

  Model& model() { return model_; }

  Latency train(int epochs) {
    if (flags_.is_set("virtualBatch")) check(model_.SetupVirtualBatch(epochs));
    check(model_.SetTrainMode(true));
    const Latency latency = time_calls({static_cast<size_t>(epochs)}, [&] {
      for (size_t batch = 0; batch < batches_; ++batch) run(batch);
    });
    if (!flags_.is_set("timeProfiling")) return latency;
    std::vector<Row> rows = {{"opName", "avg(ms)"}};
    for (const auto& [name, seconds] : seconds_) rows.push_back({name, text("{:f}", seconds * 1e3 / epochs)});
    print(table(std::move(rows), "<>"));
    return latency;
  }

  void compare() {
    if (flags_.string("expectedDataFile").empty()) return;
    if (model_.GetTrainMode()) check(model_.SetTrainMode(false));
    run(0);
    std::vector<MSTensor> outputs = model_.GetOutputs();
    std::ranges::sort(outputs, {}, &MSTensor::Name);
    double bias = 0;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const MSTensor& output = outputs[i];
      const std::string bytes = read_numbered(flags_.string("expectedDataFile"), i, output);
      const MSTensor expected("", output.DataType(), output.Shape(), bytes.data(), output.DataSize());
      bias += 100 * bias_of(numbers_of(output), numbers_of(expected)) / static_cast<double>(outputs.size());
    }
    print(text("Mean bias of all nodes/tensors: {:g}% threshold is:{:g}\n", bias, flags_.real("accuracyThreshold")));
    if (!(bias <= flags_.real("accuracyThreshold"))) fail("Mean bias of all nodes/tensors is too big: {:g}%", bias);
  }

 private:
  void run(size_t batch) {
    std::vector<MSTensor> inputs = model_.GetInputs();
    for (size_t i = 0; i < files_.size(); ++i) {
      const std::span<char> bytes = writable_bytes(inputs[i]);
      files_[i].copy(bytes.data(), bytes.size(), batch * bytes.size());
    }
    if (!flags_.is_set("timeProfiling") && !flags_.is_set("layerCheckSum")) return check(model_.RunStep());
    Stopwatch stopwatch;
    const auto before = [&](const auto& /*inputs*/, const auto& /*outputs*/, const MSCallBackParam& /*node*/) {
      stopwatch = {};
      return true;
    };
    const auto after = [&](const auto& /*inputs*/, const std::vector<MSTensor>& outputs, const MSCallBackParam& node) {
      seconds_[node.node_name] += stopwatch.seconds();
      if (!flags_.is_set("layerCheckSum") || outputs.empty()) return true;
      double sum = 0;
      for (const double number : numbers_of(outputs[0])) sum += number;
      print(text("{} shape={} sum={:g}\n", printable(node.node_name), shape_text(outputs[0].Shape()), sum));
      return true;
    };
    check(model_.RunStep(before, after));
  }

  const Flags& flags_;
  Model model_;
  std::vector<std::string> files_;
  size_t batches_ = 1;
  std::map<std::string, double> seconds_;
};

void run(const Flags& flags, const std::string& name) {
  const int epochs = flags.integer("epochs", 0, kMaxRuns);
  Trial trial(flags, flags.required("modelFile"), flags.string("bbModelFile"));
  if (epochs > 0) {
    print("Running train loops...\n");
    const Latency latency = trial.train(epochs);
    print(text("Model = {}, NumThreads = {}, MinRunTime = {:f} ms, MaxRuntime = {:f} ms, AvgRunTime = {:f} ms\n", name,
               flags.integer("numThreads", 0, 1024), latency.min, latency.max, latency.mean));
  }
  for (const bool is_for_inference : {false, true}) {
    std::string path = flags.string(is_for_inference ? "inferenceFile" : "exportFile");
    if (path.empty()) continue;
    if (!path.ends_with(".ms")) path += ".ms";
    check(Serialization::ExportModel(trial.model(), mindspore::kMindIR, path, mindspore::kNoQuant, is_for_inference));
    Trial(flags, path, is_for_inference ? "" : flags.string("bbModelFile")).compare();
    if (is_for_inference)
      check(Serialization::ExportModel(trial.model(), mindspore::kMindIR, path.insert(path.size() - 3, "_qt"),
                                       mindspore::kWeightQuant));
  }
  trial.compare();
  print(text("Run NetTrain {} Success.\n", name));
}

}  // namespace
}  // namespace sporeling::cli

int main(int argc, char** argv) {
  using namespace sporeling::cli;
  return run_benchmark(argc, argv,
                       "Trains a training graph and checks it, with the flags of MindSpore Lite's benchmark_train.",
                       kFlags, "NetTrain", run);
}
