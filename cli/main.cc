#include <CLI/CLI.hpp>

#include <cmath>
#include <new>
#include <sstream>

#include "bench.h"
#include "check.h"
#include "convert.h"
#include "include/sporeling/inspect.h"
#include "info.h"
#include "key.h"
#include "manual.h"
#include "operators.h"
#include "run.h"
#include "system.h"
#include "text.h"
#include "train/train.h"
#include "weight_type.h"

namespace sporeling::cli {
namespace {

enum ExitStatus { kSuccess = 0, kFailure = 1, kBadArguments = 2 };

constexpr int kMaxThreads = 1024;
constexpr double kMaxSeconds = 24 * 3600;

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& description, std::string& model) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("MODEL", model, "The model file")->required()->type_name("");
  return command;
}

CLI::Option* add_inputs(CLI::App& command, std::vector<std::string>& inputs) {
  return command.add_option("-i,--input", inputs, "A .npy file for the input of that name, or else for the next one")
      ->type_name("[NAME=]FILE")
      ->allow_extra_args(false);
}

CLI::Option* add_shapes(CLI::App& command, std::vector<ShapeArgument>& shapes) {
  const auto parse = [&shapes](const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      const std::optional<ShapeArgument> shape = parse_shape_argument(argument);
      if (!shape)
        throw CLI::ValidationError("--shape", text("{} is not of the form image=1,3,224,224", quote(argument)));
      shapes.push_back(*shape);
    }
  };
  return command.add_option_function<std::vector<std::string>>("--shape", parse, "Sizes for a dynamic input")
      ->type_name("[NAME=]D0,D1,...")
      ->allow_extra_args(false);
}

void add_key(CLI::App& command, const std::string& flag, const std::string& description, mindspore::Key& key,
             std::string& mode) {
  command
      .add_option_function<std::string>(
          flag, [&key, flag](const std::string& digits) { key = parse_key(digits, flag); }, description)
      ->type_name("HEX");
  command.add_option(flag + "-mode", mode, "AES-GCM by default")
      ->type_name("AES-GCM|AES-CBC")
      ->check(CLI::IsMember({"AES-GCM", "AES-CBC"}).description(""));
}

/// What it takes to open a model.
void add_opening(CLI::App& command, EngineOptions& engine) {
  add_key(command, "--key", "The key of an encrypted model", engine.key, engine.key_mode);
  command
      .add_option("--signature", engine.signature, "One of a TFLite model's signatures; its first subgraph by default")
      ->type_name("KEY");
}

void add_threads(CLI::App& command, int& threads) {
  command.add_option("-t,--threads", threads, "Threads to compute with; 0, the default, is one for each core")
      ->type_name("N")
      ->check(CLI::Range(0, kMaxThreads).description(""));
}

void add_engine(CLI::App& command, EngineOptions& engine) {
  add_opening(command, engine);
  add_threads(command, engine.threads);
  command.add_option("--device", engine.device, "gpu is an OpenCL device, and fails without one; cpu by default")
      ->type_name("cpu|gpu")
      ->check(CLI::IsMember({"cpu", "gpu"}).description(""));
  const CLI::Option* id =
      command.add_option("--device-id", engine.device_id, "One that info --devices lists; 0 by default")
          ->type_name("N")
          ->check(CLI::Range(0, INT32_MAX).description(""));
  command
      .add_option("--precision", engine.precision, "bf16 is for the CPU's products, fp16 for the GPU; fp32 by default")
      ->type_name("fp32|bf16|fp16")
      ->check(CLI::IsMember({"fp32", "bf16", "fp16"}).description(""));
  command.parse_complete_callback([&engine, id] {
    const bool is_gpu = engine.device == "gpu";
    if (engine.precision == (is_gpu ? "bf16" : "fp16"))
      throw CLI::ValidationError("--precision", text("{} needs --device {}", engine.precision, is_gpu ? "cpu" : "gpu"));
    if (!is_gpu && id->count() > 0) throw CLI::ValidationError("--device-id", "needs --device gpu");
  });
}

void add_preparation(CLI::App& command, Preparation& preparation) {
  const auto add = [&](const char* flag, auto& value, const char* type, const char* description) {
    return command.add_option(flag, value, description)->type_name(type)->group("Images and sound");
  };
  const auto add_list = [&](const char* flag, auto& values, const char* type, int most, const char* description) {
    return add(flag, values, type, description)->delimiter(',')->expected(1, most)->allow_extra_args(false);
  };
  const auto add_choice = [&](const char* flag, std::string& value, const std::vector<std::string>& choices,
                              const char* description) {
    add(flag, value, join(choices, "|").c_str(), description)->check(CLI::IsMember(choices).description(""));
  };
  add_choice("--preset", preparation.preset, {"imagenet", "torchvision", "inception", "clip"},
             "How the model was trained");
  add_list("--size", preparation.size, "SIDE|H,W", 2,
           "Resize the shorter side, or both; to the input's size by default");
  add_list("--crop", preparation.crop, "SIDE|H,W", 2, "Then keep this much of the centre");
  add_choice("--interpolation", preparation.interpolation,
             {"bilinear", "bicubic", "nearest", "opencv-linear", "opencv-cubic", "opencv-area"},
             "Pillow's bilinear by default");
  add("--scale", preparation.scale, "S", "Multiplies the values; by default 1/255 for images and 1 for sound")
      ->check(CLI::Range(1e-30, 1e30).description(""));
  add_list("--mean", preparation.mean, "M|R,G,B", 3, "Is then subtracted");
  add_list("--std", preparation.deviation, "S|R,G,B", 3, "Then divides them");
  command.add_flag("--bgr", preparation.is_bgr, "The model takes blue first")->group("Images and sound");
}

void add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = add_command(app, "run", "Run a model on files, and save its outputs", options.model);
  add_inputs(command, options.inputs)
      ->description("A .npy, JPEG, PNG, WAV or FLAC file for that input, or else for the next one");
  add_preparation(command, options.preparation);
  command.add_option("--sample-rate", options.preparation.sample_rate, "Resample sound to this")
      ->type_name("HZ")
      ->group("Images and sound");
  CLI::Option* labels =
      command.add_option("--labels", options.labels, "Print the top classes, named by this file's lines")
          ->type_name("FILE");
  command.add_option("--top", options.top, "How many; 5 by default")
      ->type_name("K")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->needs(labels);
  command.add_option("-o,--output", options.output_folder, "The folder for output_K.npy; the current one by default")
      ->type_name("DIR");
  add_engine(command, options.engine);
  command.callback([&options] { run(options); });
}

void add_info(CLI::App& app, InfoOptions& options) {
  CLI::App& command = add_command(app, "info", "Show inputs, outputs, operators, parameters and FLOPs", options.model);
  add_shapes(command, options.shapes);
  add_opening(command, options.engine);
  command.add_flag("--json", options.json, "Print JSON");
  CLI::Option* model = command.get_option("MODEL")->required(false);
  const CLI::Option* devices =
      command.add_flag("--devices")->description("In place of a model: list the OpenCL devices")->excludes(model);
  command.callback([&options, model, devices] {
    if (devices->count() > 0) return list_devices(options.json);
    if (model->count() == 0) throw CLI::RequiredError("MODEL");
    info(options);
  });
}

void add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App& command = add_command(app, "bench", "Measure load time, latency and peak memory", options.model);
  CLI::Option* inputs = add_inputs(command, options.inputs);
  add_shapes(command, options.shapes)->excludes(inputs);
  add_engine(command, options.engine);
  CLI::Option* runs = command.add_option("--runs", options.budget.runs, "Time this many runs")
                          ->type_name("N")
                          ->check(CLI::Range(size_t{1}, kMaxRuns).description(""));
  const auto set_seconds = [&options](double seconds) {
    const bool in_range = seconds > 0 && seconds <= kMaxSeconds;  // CLI::Range would let NaN through.
    if (!in_range) throw CLI::ValidationError("--seconds", text("must be above 0 and at most {}", kMaxSeconds));
    options.budget.seconds = seconds;
  };
  command.add_option_function<double>("--seconds", set_seconds, "Time runs for this long; 2 by default")
      ->type_name("S")
      ->excludes(runs);
  command.add_flag("--profile", options.profile, "Also show the time and GFLOP/s of each step");
  command.add_flag("--json", options.json, "Print JSON");
  command.callback([&options] { bench(options); });
}

void add_check(CLI::App& app, CheckOptions& options) {
  CLI::App& command = add_command(app, "check", "Compare the fast path with the reference path", options.model);
  CLI::Option* inputs = add_inputs(command, options.inputs);
  add_shapes(command, options.shapes)->excludes(inputs);
  add_engine(command, options.engine);
  const auto set_tolerance = [&options](double tolerance) {
    if (!std::isfinite(tolerance) || tolerance < 0) {
      throw CLI::ValidationError("--tolerance", "must be finite and not negative");
    }
    options.tolerance = tolerance;
  };
  command.add_option_function<double>("--tolerance", set_tolerance, "The relative L2 error allowed; 1e-4 by default")
      ->type_name("E");
  command.add_flag("--json", options.json, "Print JSON");
  command.callback([&options] { check_model(options); });
}

void add_layout(CLI::App& command, const std::string& flag, const std::string& description, mindspore::Format& format) {
  const auto set = [&format](const std::string& name) { format = name == "nhwc" ? mindspore::NHWC : mindspore::NCHW; };
  command.add_option_function<std::string>(flag, set, description)
      ->type_name("nchw|nhwc")
      ->transform(CLI::IsMember({"nchw", "nhwc"}, CLI::ignore_case).description(""));
}

/// `names` are in the enumeration's order, and the first is the default.
template <typename Enumeration>
CLI::Option* add_enumeration(CLI::App& command, const char* flag, Enumeration& value,
                             const std::vector<std::string>& names) {
  const auto set = [&value, names](const std::string& name) {
    value = static_cast<Enumeration>(std::ranges::find(names, name) - names.begin());
  };
  return command.add_option_function<std::string>(flag, set, names[0] + " by default")
      ->type_name(join(names, "|"))
      ->check(CLI::IsMember(names).description(""));
}

/// What the flags say, until it is known whether they ask for quantization at all.
struct QuantizeFlags {
  QuantizeOptions options;
  int bits = 8;
  CLI::Option* mode = nullptr;
};

void add_quantization(CLI::App& command, ConvertJob& job, QuantizeFlags& flags) {
  QuantizeOptions& options = flags.options;
  flags.mode = add_enumeration(command, "--quantize", options.mode, {"weight", "dynamic", "full"})
                   ->description("The weights alone, the data of products too, or all, which needs --calibration")
                   ->group("Quantization");
  const auto own = [&](CLI::Option* option) { return option->needs(flags.mode)->group("Quantization"); };
  const auto add = [&](const char* flag, auto& value, const char* type, const char* description) {
    return own(command.add_option(flag, value, description)->type_name(type)->allow_extra_args(false));
  };
  const auto add_type = [&](const char* flag, mindspore::DataType& type, const char* description) {
    const auto set = [&type](const std::string& name) {
      type = std::ranges::find(element_types(), name, &ElementType::name)->id;
    };
    own(command.add_option_function<std::string>(flag, set, description)
            ->type_name("float32|int8|uint8")
            ->check(CLI::IsMember({"float32", "int8", "uint8"}).description("")));
  };
  add("--bits", flags.bits, "N", "For each weight, from 1 to 16; 8 by default")
      ->check(CLI::Range(1, 16).description(""));
  add("--calibration", job.calibration.paths, "[NAME=]X.npy|FOLDER",
      "Samples along the first axis, or a file for each; once for each input")
      ->excludes("--input");
  own(add_enumeration(command, "--ranges", options.calibration, {"min-max", "kl", "outliers"}));
  add("--max-error", options.max_error, "E",
      "Keep the most harmful nodes in float until no output's relative error is above this");
  add("--keep", options.skipped_nodes, "NODE", "Keep this node in float; may be repeated");
  add_type("--input-type", options.input_type, "Of the inputs that are floats");
  add_type("--output-type", options.output_type, "The same for outputs");
  add_preparation(command, job.calibration.preparation);
}

void add_convert(CLI::App& app, ConvertJob& job) {
  CLI::App& command =
      add_command(app, "convert", "Write a model as .ms or ONNX, perhaps quantized, and compare the two", job.model);
  command.add_option("OUT", job.output, "The file to write, whose extension is .ms or .onnx")
      ->required()
      ->type_name("");
  command.add_flag("--fp16", job.options.fp16, "Store the weights as float16");
  add_shapes(command, job.shapes)->description("Fix an input's sizes, in the source's order of axes");
  add_layout(command, "--input-layout", "The order of axes for inputs that have four", job.options.input_format);
  add_layout(command, "--output-layout", "The same for outputs", job.options.output_format);
  add_key(command, "--encrypt", "The key to encrypt the result with", job.options.key, job.options.mode);
  CLI::Option* inputs = add_inputs(command, job.inputs);
  command
      .add_flag_callback(
          "--no-compare", [&job] { job.compares = false; }, "Run neither model")
      ->excludes(inputs);
  add_opening(command, job.engine);
  const auto flags = std::make_shared<QuantizeFlags>();
  add_quantization(command, job, *flags);
  command.callback([&job, flags] {
    if (flags->mode->count() > 0) {
      flags->options.weight_type = weight_type(flags->bits, flags->options.mode);
      job.quantization = flags->options;
      if (flags->options.mode == QuantizeOptions::Mode::kFull && job.calibration.paths.empty())
        throw CLI::ValidationError("--quantize full", "needs --calibration");
    }
    LoadedModel model(job.model, job.engine);
    convert(job, model);
  });
}

CLI::Validator ends_with(const std::string& one, const std::string& other) {
  return {[=](const std::string& path) {
            return path.ends_with(one) || path.ends_with(other) ? "" : text("must end in {} or {}", one, other);
          },
          ""};
}

void add_train(CLI::App& app, TrainJob& job) {
  CLI::App& command = add_command(app, "train", "Fine-tune a model on arrays or on a folder of images", job.model);
  TrainOptions& options = job.options;
  const auto add = [&](const char* flag, auto& value, const char* type, const char* description) {
    return command.add_option(flag, value, description)->type_name(type)->allow_extra_args(false);
  };
  const auto add_count = [&](const char* flag, int64_t& value, const char* description) {
    return add(flag, value, "N", description)->check(CLI::Range(1, INT32_MAX).description(""));
  };
  CLI::Option* inputs =
      add("-i,--inputs", job.inputs, "[NAME=]FILE", "A .npy file with a row for each example; once for each input");
  CLI::Option* labels =
      add("--labels", job.labels, "FILE", "A .npy file of class numbers, or of targets in the output's shape")
          ->needs(inputs);
  inputs->needs(labels);
  CLI::Option* folder =
      add("--data", job.folder, "FOLDER", "In place of those: images, in a subfolder for each class")->excludes(inputs);
  add("-o,--output", job.output, "OUT", "The model to write, as .onnx or .ms")
      ->required()
      ->check(ends_with(".onnx", ".ms"));
  add_enumeration(command, "--loss", options.loss, {"cross-entropy", "binary-cross-entropy", "squared-error"});
  add_enumeration(command, "--optimizer", options.optimizer, {"sgd", "adam", "adamw"});
  add("--lr", options.learning_rate, "RATE", "0.001 by default");
  add_count("--batch", job.course.batch, "32 by default");
  add_count("--epochs", job.epochs, "1 by default");
  command.add_flag("!--no-shuffle", job.course.shuffles, "Take the rows in their order");
  add("--holdout", job.course.holdout, "F", "The share of rows to keep back, and to report accuracy on");
  CLI::Option* momentum = add("--momentum", options.momentum, "M", "SGD's; 0 by default");
  add("--weight-decay", job.weight_decay, "D", "0 by default, and 0.01 for adamw");
  add("--clip", options.clip_norm, "NORM", "The largest L2 norm of all the gradients together");
  add_count("--accumulate", options.accumulation, "The batches whose mean gradient makes one update");
  CLI::Option* schedule = add_enumeration(command, "--schedule", options.schedule, {"constant", "step", "cosine"});
  add_count("--period", options.period, "The epochs of a step, by default 1, or of the cosine's fall, by default all")
      ->needs(schedule);
  add("--gamma", options.gamma, "G", "A step's factor; 0.1 by default")->needs(schedule);
  add("--train", options.trained, "PATTERN", "Train only the weights whose names match one, such as 'fc.*'");
  add("--freeze", options.frozen, "PATTERN", "Leave these as they are");
  add_count("--classes", options.classes, "Replace the last layer by one with so many outputs")->excludes(folder);
  command.add_flag("!--no-dropout", options.dropout, "Let the file's Dropout nodes keep everything");
  add("--seed", job.course.seed, "N", "For the order, the held-out rows, dropout and a new last layer");
  add("--curve", job.curves, "FILE", "Write each step's loss as .csv or .svg; may be repeated")
      ->check(ends_with(".csv", ".svg"));
  add("--checkpoint", job.checkpoint, "FILE", "Save one here at the end too. By default Ctrl-C saves OUT.checkpoint");
  add_count("--save-every", job.save_every, "Also save it after every so many steps");
  command.add_flag("--resume", job.resumes, "Go on from the checkpoint");
  command.add_flag("--profile", job.profiles, "Also show the time of each kernel");
  add_threads(command, job.engine.threads);
  add_key(command, "--key", "The key of an encrypted model", job.engine.key, job.engine.key_mode);
  add_preparation(command, job.preparation);
  command.callback([&job, momentum] {
    if (job.inputs.empty() && job.folder.empty()) throw CLI::RequiredError("--inputs with --labels, or --data,");
    if (!(job.course.holdout >= 0 && job.course.holdout < 1))
      throw CLI::ValidationError("--holdout", "must be at least 0 and below 1");
    if (momentum->count() > 0 && job.options.optimizer != TrainOptions::Optimizer::kSgd)
      throw CLI::ValidationError("--momentum", "is for --optimizer sgd");
    train(job);
  });
}

ExitStatus run_command(int argc, char** argv) {
  CLI::App app("Runs and trains neural networks on this device.", "sporeling");
  app.allow_windows_style_options(false);  // A path may start with a slash there too.
  app.set_version_flag("--version", text("sporeling {}", ProductVersion()));
  app.require_subcommand(0, 1);  // Requiring one would hide the name of a misspelt one.
  RunOptions run_options;
  InfoOptions info_options;
  BenchOptions bench_options;
  CheckOptions check_options;
  ConvertJob convert_job;
  TrainJob train_job;
  add_run(app, run_options);
  add_info(app, info_options);
  add_bench(app, bench_options);
  add_check(app, check_options);
  add_convert(app, convert_job);
  add_train(app, train_job);
  app.add_subcommand("operators", "List the supported operators, as Markdown")->callback(print_operators);
  app.add_subcommand("manual", "Print the manual page, as roff")->callback([&] { print(manual_page(app)); });
  app.add_subcommand("completion", "Print a script that completes these commands in Bash")->callback([&] {
    print(bash_completion(app));
  });
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
  } catch (const CLI::Success& request) {
    std::ostringstream help_or_version;
    app.exit(request, help_or_version);
    print(help_or_version.str());
  } catch (const CLI::ParseError& error) {
    print_message(text("{}\nRun with --help to see the commands and their options.", error.what()));
    return kBadArguments;
  }
  return kSuccess;
}

}  // namespace
}  // namespace sporeling::cli

int main(int argc, char** argv) {
  using namespace sporeling::cli;
  survive_file_size_limit();
  try {
    return run_command(argc, argv);
  } catch (const std::bad_alloc&) {
    print_message("out of memory");
  } catch (const std::exception& error) {
    print_message(error.what());
  }
  return kFailure;
}
