#include "train/checkpoint.h"

#include "base/replace_file.h"
#include "formats/read_model.h"
#include "formats/write_model.h"
#include "ir/builder.h"
#include "ir/elements.h"

namespace sporeling::train {
namespace {

constexpr int64_t kVersion = 1;
constexpr std::string_view kProgress = "checkpoint: version, runs, updates, pending";
constexpr std::string_view kPosition = "checkpoint: position";

std::string name_of(const Learner& learner, size_t variable) {
  const std::string& name = learner.graph().variables[variable].name;
  return name.empty() ? concat("checkpoint: variable ", variable) : name;
}

}  // namespace

void save_checkpoint(const std::string& path, const Learner& learner, std::span<const int64_t> position) {
  Builder builder;
  const Learner::Progress& progress = learner.progress();
  builder.output(std::string(kProgress),
                 builder.integers(Dims{kVersion, progress.runs, progress.updates, progress.pending}));
  builder.output(std::string(kPosition), builder.integers(position));
  for (size_t i = 0; i < learner.graph().variables.size(); ++i)
    builder.output(name_of(learner, i), builder.constant(learner.graph().variables[i].initial));
  const std::vector<size_t> trained = learner.trained();
  for (size_t i = 0; progress.pending > 0 && i < trained.size(); ++i)
    builder.output("gradient of " + name_of(learner, trained[i]), builder.constant(progress.sums[i]));
  replace_file(path, write_model(std::move(builder).finish(), {.format = WriteOptions::Format::kOnnx}).bytes);
}

std::vector<int64_t> load_checkpoint(const std::string& path, Learner& learner) {
  const Graph file = read_model(std::make_shared<const FileBytes>(path));
  std::map<std::string, const Constant*, std::less<>> entries;
  for (const Port& output : file.outputs) {
    if (file[output.value].is_constant()) entries[output.name] = file[output.value].value.get();
  }
  const auto take = [&](std::string_view name, const TensorType& type) {
    const auto found = entries.find(name);
    require(found != entries.end(), "'", path, "' is no checkpoint of this model and optimiser: it lacks '", name, "'");
    const TensorType& given = found->second->type();
    require(given.dtype == type.dtype && (given.shape == type.shape || !is_static(type.shape)), "'", path, "' has '",
            name, "' as ", given, ", not ", type);
    const Constant* constant = found->second;
    entries.erase(found);
    return constant->tensor();
  };
  const std::vector<int64_t> counts = load_all<int64_t>(take(kProgress, {DType::kI64, {4}}));
  require_support(counts[0] == kVersion, "'", path, "' is a checkpoint of the later version ", counts[0]);
  require(std::ranges::all_of(counts, [](int64_t count) { return count >= 0 && count < INT64_MAX / 2; }), "'", path,
          "' is damaged");
  std::vector<int64_t> position = load_all<int64_t>(take(kPosition, {DType::kI64, {kDynamic}}));
  std::vector<Tensor> values;
  for (const Variable& variable : learner.graph().variables)
    values.push_back(take(name_of(learner, values.size()), variable.initial.type()));
  Learner::Progress progress = {counts[1], counts[2], counts[3]};
  for (const size_t variable : progress.pending > 0 ? learner.trained() : std::vector<size_t>())
    progress.sums.push_back(take("gradient of " + name_of(learner, variable), values[variable].type()));
  require(entries.empty(), "'", path, "' is no checkpoint of this model and optimiser: it also has '",
          entries.empty() ? "" : entries.begin()->first, "'");
  require(counts[3] == 0 || counts[3] < learner.options().accumulated, "'", path, "' has accumulated the gradients of ",
          counts[3], " batches");
  for (size_t i = 0; i < values.size(); ++i) learner.set_variable(i, values[i]);
  learner.set_progress(std::move(progress));
  return position;
}

}  // namespace sporeling::train
