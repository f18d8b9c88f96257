#include "train.h"

#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "../files.h"
#include "../paths.h"
#include "../system.h"
#include "../text.h"
#include "../timing.h"
#include "examples.h"
#include "progress_bar.h"

namespace sporeling::cli {
namespace {

volatile std::sig_atomic_t stop_signal = 0;

void require_place_for(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::absolute(path_of(path)).parent_path();
  if (access(folder.string().c_str(), W_OK) != 0)
    fail("cannot write {}: {}", quote(path), std::generic_category().message(errno));
  if (std::filesystem::is_directory(path_of(path))) fail("cannot write {}: it is a folder", quote(path));
}

Examples examples_for(const TrainJob& job, Trainer& trainer) {
  check(trainer.Load(job.model, job.engine.key, job.engine.key_mode));
  const std::vector<Port> ports = ports_of(trainer.GetInputs());
  if (job.folder.empty()) return examples_in_arrays(ports, job.inputs, job.labels);
  if (ports.size() != 1) fail("--data serves a model of one input, but this has {}", ports.size());
  return examples_in_folder(ports[0], job.folder, job.preparation);
}

class Run {
 public:
  explicit Run(const TrainJob& job)
      : job_(job),
        examples_(examples_for(job, trainer_)),
        course_(examples_.count, job.course),
        checkpoint_(job.checkpoint.empty() ? job.output + ".checkpoint" : job.checkpoint),
        steps_(job.epochs * course_.steps_per_epoch()) {
    std::vector<Shape> shapes = examples_.row_shapes;
    for (Shape& shape : shapes) shape.insert(shape.begin(), course_.batch());
    check(trainer_.Build(options(), shapes));
    if (!job.resumes) return;
    std::vector<int64_t> position;
    check(trainer_.LoadCheckpoint(checkpoint_, &position));
    curve_ = course_.curve_at(position);
    if (done() > steps_) fail("the checkpoint is at step {}, which is past --epochs {}", done(), job.epochs);
  }

  void learn() {
    ProgressBar bar(done(), steps_);
    while (done() < steps_) {
      const Examples::Reader read = examples_.open(course_.rows_from(done()), course_.batch());
      do {
        step(read());
        bar.show(done(), curve_.back().loss);
        if (stop_signal != 0) return;
        if (job_.save_every > 0 && done() % job_.save_every == 0) save();
      } while (done() % course_.steps_per_epoch() != 0);
      bar.clear();
      print(text("Epoch {}/{}: loss {:.6g}{}\n", done() / course_.steps_per_epoch(), job_.epochs,
                 course_.last_epochs_loss(curve_), held_out_text()));
    }
  }

  void write_curves() const {
    for (const std::string& path : job_.curves) write_curve(path, curve_, course_.steps_per_epoch());
  }

  void suspend() const {
    save();
    print_message(text("stopped after step {} of {}. To go on from {}, add --resume to the same command", done(),
                       steps_, quote(checkpoint_)));
  }

  void finish() {
    if (job_.profiles) print(step_table(profile_.timings()));
    check(trainer_.ReleaseMemory());
    if (!job_.checkpoint.empty()) save();
    check(trainer_.Flush());
    if (const mindspore::Status status = trainer_.Export(job_.output); !status) {
      save();
      fail("{}\nThe weights are in {}, which --resume takes", status.GetErrDescription(), quote(checkpoint_));
    }
    print(text("Wrote {}\n", printable(job_.output)));
    if (job_.checkpoint.empty() && (job_.resumes || job_.save_every > 0)) std::filesystem::remove(path_of(checkpoint_));
    if (examples_.classes.empty()) return;
    const std::string path = path_of(job_.output).replace_extension(".labels.txt").string();
    std::string lines;
    for (const std::string& name : examples_.classes) lines += printable(name) + "\n";
    replace_file(path, {lines});
    print(text("Wrote {}\n", printable(path)));
  }

 private:
  int64_t done() const { return std::ssize(curve_); }

  TrainOptions options() const {
    TrainOptions options = job_.options;
    options.threads = job_.engine.threads;
    options.seed = job_.course.seed;
    options.weight_decay = job_.weight_decay.value_or(options.optimizer == TrainOptions::Optimizer::kAdamW ? 0.01F : 0);
    if (!examples_.classes.empty()) options.classes = std::ssize(examples_.classes);
    const int64_t epochs = options.period > 0                                  ? options.period
                           : options.schedule == TrainOptions::Schedule::kStep ? 1
                                                                               : job_.epochs;
    options.period = (epochs * course_.steps_per_epoch() + options.accumulation - 1) / options.accumulation;
    return options;
  }

  void step(const Batch& batch) {
    const float rate = trainer_.GetLearningRate();
    const bool is_profiled = job_.profiles && batch.labels.Shape()[0] == course_.batch();
    Trainer::Score score;
    std::vector<StepProfile> steps;
    check(trainer_.Step(batch.inputs, batch.labels, &score, is_profiled ? &steps : nullptr));
    curve_.push_back({static_cast<float>(score.loss), rate});
    if (is_profiled) profile_.add(std::move(steps));
  }

  std::string held_out_text() {
    const int64_t rows = std::ssize(course_.held_out());
    if (rows == 0) return "";
    const Examples::Reader read = examples_.open(course_.held_out(), course_.batch());
    Trainer::Score total;
    for (int64_t left = rows; left > 0; left -= course_.batch()) {
      const Batch batch = read();
      Trainer::Score score;
      check(trainer_.Evaluate(batch.inputs, batch.labels, &score));
      total = {total.loss + score.loss * static_cast<double>(std::min(left, course_.batch())),
               total.right + score.right, total.count + score.count};
    }
    std::string loss = text(", held-out loss {:.6g}", total.loss / static_cast<double>(rows));
    if (total.count == 0) return loss;
    return text("{}, accuracy {:.2f}% ({} of {})", loss,
                100 * static_cast<double>(total.right) / static_cast<double>(total.count), total.right, total.count);
  }

  void save() const { check(trainer_.SaveCheckpoint(checkpoint_, course_.position_after(curve_))); }

  const TrainJob& job_;
  Trainer trainer_;
  Examples examples_;
  Course course_;
  std::string checkpoint_;
  int64_t steps_;
  std::vector<CurvePoint> curve_;
  ProfiledRuns profile_;
};

}  // namespace

void train(const TrainJob& job) {
  require_place_for(job.output);
  for (const std::string& path : job.curves) require_place_for(path);
  if (!job.checkpoint.empty()) require_place_for(job.checkpoint);
  Run run(job);
  catch_stop_signals([](int number) { stop_signal = number; });
  try {
    run.learn();
  } catch (const std::runtime_error&) {
    run.write_curves();
    throw;
  }
  stop_signal != 0 ? run.suspend() : run.finish();
  run.write_curves();
  if (stop_signal != 0) std::raise(stop_signal);
}

}  // namespace sporeling::cli
