#pragma once

#include "data/core/deferred.h"
#include "data/core/random.h"
#include "data/core/tensors.h"

namespace sporeling::data {

/// Replaces a sample's columns. It never changes their elements, which others may share, and threads may share it.
using Step = std::function<void(Row&, Random&)>;

}  // namespace sporeling::data

namespace mindspore::dataset {

class TensorOperation : public sporeling::data::Deferred<sporeling::data::Step> {
  using Deferred::Deferred;
};

}  // namespace mindspore::dataset

namespace sporeling::data {

using Operation = std::shared_ptr<mindspore::dataset::TensorOperation>;

/// `make` checks a transform's arguments and gives its step. The errors of both begin with `name`, a literal.
Operation transform(std::string_view name, const std::function<Step()>& make);

/// Fails if it is null, or if its arguments were wrong.
const Step& step_of(const Operation& operation);
/// Fails also if there are none.
std::vector<Step> steps_of(const std::vector<Operation>& operations);

Step in_turn(std::vector<Step> steps);
Step one_of(std::vector<Step> steps);
Step sometimes(double probability, Step step);
Step on_columns(std::function<Tensor(const Tensor&)> change);

void expect_columns(const Row& row, size_t count);

}  // namespace sporeling::data
