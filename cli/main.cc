#include <CLI/CLI.hpp>

#include <cmath>
#include <csignal>
#include <new>
#include <sstream>

#include "bench.h"
#include "check.h"
#include "include/sporeling/inspect.h"
#include "info.h"
#include "operators.h"
#include "run.h"
#include "text.h"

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

void add_signature(CLI::App& command, std::string& signature) {
  command.add_option("--signature", signature, "One of a TFLite model's signatures; its first subgraph by default")
      ->type_name("KEY");
}

void add_engine(CLI::App& command, EngineOptions& engine) {
  add_signature(command, engine.signature);
  command.add_option("-t,--threads", engine.threads, "Threads to compute with; 0, the default, is one for each core")
      ->type_name("N")
      ->check(CLI::Range(0, kMaxThreads).description(""));
  command.add_option("--precision", engine.precision, "bf16 lets products round their operands; fp32 by default")
      ->type_name("fp32|bf16")
      ->check(CLI::IsMember({"fp32", "bf16"}).description(""));
}

void add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = add_command(app, "run", "Run a model on .npy files, and save its outputs", options.model);
  add_inputs(command, options.inputs);
  command.add_option("-o,--output", options.output_folder, "The folder for output_K.npy; the current one by default")
      ->type_name("DIR");
  add_engine(command, options.engine);
  command.callback([&options] { run(options); });
}

void add_info(CLI::App& app, InfoOptions& options) {
  CLI::App& command = add_command(app, "info", "Show inputs, outputs, operators, parameters and FLOPs", options.model);
  add_shapes(command, options.shapes);
  add_signature(command, options.signature);
  command.add_flag("--json", options.json, "Print JSON");
  command.callback([&options] { info(options); });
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

ExitStatus run_command(int argc, char** argv) {
  CLI::App app("Runs neural networks on this device.", "sporeling");
  app.set_version_flag("--version", text("sporeling {}", ProductVersion()));
  app.require_subcommand(0, 1);  // Requiring one would hide the name of a misspelt one.
  RunOptions run_options;
  InfoOptions info_options;
  BenchOptions bench_options;
  CheckOptions check_options;
  add_run(app, run_options);
  add_info(app, info_options);
  add_bench(app, bench_options);
  add_check(app, check_options);
  app.add_subcommand("operators", "List the supported operators, as Markdown")->callback(print_operators);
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
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size then fails the write, as a full disk does.
  try {
    return run_command(argc, argv);
  } catch (const std::bad_alloc&) {
    print_message("out of memory");
  } catch (const std::exception& error) {
    print_message(error.what());
  }
  return kFailure;
}
