#include "core.h"
#include "include/sporeling/train.h"

namespace sporeling::python {
namespace {

using namespace nb::literals;
using std::filesystem::path;
using Names = std::vector<std::string>;

void make_options(TrainOptions* place, int loss, int optimizer, float lr, float momentum, float weight_decay,
                  float clip, int64_t accumulate, int schedule, int64_t period, float gamma, const Names& trained,
                  const Names& frozen, int64_t classes, bool dropout, uint64_t seed, int threads) {
  new (place) TrainOptions{.loss = static_cast<TrainOptions::Loss>(loss),
                           .optimizer = static_cast<TrainOptions::Optimizer>(optimizer),
                           .learning_rate = lr,
                           .momentum = momentum,
                           .weight_decay = weight_decay,
                           .clip_norm = clip,
                           .accumulation = accumulate,
                           .schedule = static_cast<TrainOptions::Schedule>(schedule),
                           .period = period,
                           .gamma = gamma,
                           .trained = trained,
                           .frozen = frozen,
                           .classes = classes,
                           .dropout = dropout,
                           .seed = seed,
                           .threads = threads};
}

double step(Trainer& trainer, const nb::typed<nb::sequence, ArrayLike>& arrays, const ArrayLike& labels) {
  const Borrowed inputs(arrays);
  Borrowed targets;
  const mindspore::MSTensor& target = targets.add(labels);
  Trainer::Score score;
  call([&] { return trainer.Step(inputs.tensors(), target, &score); });
  return score.loss;
}

std::vector<int64_t> load_checkpoint(Trainer& trainer, const path& file) {
  std::vector<int64_t> position;
  call([&] { return trainer.LoadCheckpoint(file, &position); });
  return position;
}

}  // namespace

void bind_training(nb::module_& module) {
  nb::class_<TrainOptions>(module, "TrainOptions")
      .def("__init__", make_options, "loss"_a, "optimizer"_a, "lr"_a, "momentum"_a, "weight_decay"_a, "clip"_a,
           "accumulate"_a, "schedule"_a, "period"_a, "gamma"_a, "trained"_a, "frozen"_a, "classes"_a, "dropout"_a,
           "seed"_a, "threads"_a);
  nb::class_<Trainer>(module, "Trainer")
      .def(nb::init<>())
      .def("load", [](Trainer& trainer, const path& file) { call([&] { return trainer.Load(file); }); })
      .def("inputs", [](const Trainer& trainer) { return ports_of(trainer.GetInputs()); })
      .def("build",
           [](Trainer& trainer, const TrainOptions& options, const std::vector<std::vector<int64_t>>& shapes) {
             call([&] { return trainer.Build(options, shapes); });
           })
      .def("step", step)
      .def("flush", [](Trainer& trainer) { call([&] { return trainer.Flush(); }); })
      .def("save_checkpoint",
           [](const Trainer& trainer, const path& file, const std::vector<int64_t>& position) {
             call([&] { return trainer.SaveCheckpoint(file, position); });
           })
      .def("load_checkpoint", load_checkpoint)
      .def("export", [](const Trainer& trainer, const path& file) { call([&] { return trainer.Export(file); }); });
}

}  // namespace sporeling::python
