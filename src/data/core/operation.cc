#include "data/core/operation.h"

namespace sporeling::data {

Operation transform(std::string_view name, const std::function<Step()>& make) {
  return std::make_shared<mindspore::dataset::TensorOperation>(name, [&]() -> Step {
    return [name, step = make()](Row& row, Random& random) { naming(name, [&] { step(row, random); }); };
  });
}

const Step& step_of(const Operation& operation) { return non_null(operation.get(), "a transform").get(); }

std::vector<Step> steps_of(const std::vector<Operation>& operations) {
  check(!operations.empty(), "there are no transforms");
  std::vector<Step> steps(operations.size());
  std::ranges::transform(operations, steps.begin(), step_of);
  return steps;
}

Step in_turn(std::vector<Step> steps) {
  return [steps = std::move(steps)](Row& row, Random& random) {
    for (const Step& step : steps) step(row, random);
  };
}

Step one_of(std::vector<Step> steps) {
  return [steps = std::move(steps)](Row& row, Random& random) { steps[random.below(std::ssize(steps))](row, random); };
}

Step sometimes(double probability, Step step) {
  within(probability, 0, 1, "the probability");
  return [probability, step = std::move(step)](Row& row, Random& random) {
    if (random.chance(probability)) step(row, random);
  };
}

Step on_columns(std::function<Tensor(const Tensor&)> change) {
  return [change = std::move(change)](Row& row, Random&) {
    for (Tensor& column : row) column = change(column);
  };
}

void expect_columns(const Row& row, size_t count) {
  expect(row.size() == count, "the number of columns must be ", count, ", but is ", row.size());
}

}  // namespace sporeling::data
