#pragma once

#include <unordered_map>

#include "formats/ms/object.h"
#include "formats/nesting.h"
#include "formats/node_log.h"

namespace sporeling::ms {

/// What the file's tensors stand for in one graph: the model's, a branch or a loop's body. A function may read the
/// tensors of those that led to it.
class Frame {
 public:
  Frame(const Model& model, NodeLog& log, Builder& builder) : model_(model), log_(log), builder_(builder) {}
  /// `iteration` is that of the loop whose body it is.
  Frame(Frame& outer, Nest& nest, ValueId iteration = kNoValue);

  Builder& builder() const { return builder_; }
  bool is_outermost() const { return outer_ == nullptr; }

  void define(TensorId tensor, Object object) { objects_[tensor] = std::move(object); }
  Object find(TensorId tensor);
  /// The variable that a stored tensor has become once it was found, or `kNoValue`.
  ValueId variable_of(TensorId tensor) const { return variables_.contains(tensor) ? variables_.at(tensor) : kNoValue; }
  /// What stands here for an object of the outer frame.
  Object import(const Object& outer);
  /// The outer value that this one stands for, if any.
  ValueId source_of(ValueId value) const;

  /// An int64 list that differs for every iteration and run.
  ValueId nonce();

 private:
  Object load(TensorId tensor);

  const Model& model_;
  NodeLog& log_;
  Builder& builder_;
  Frame* outer_ = nullptr;
  Nest* nest_ = nullptr;
  ValueId iteration_ = kNoValue;
  ValueId run_ = kNoValue;
  std::unordered_map<TensorId, Object> objects_;
  std::unordered_map<ValueId, ValueId> sources_;
  std::unordered_map<TensorId, ValueId> variables_;
};

}  // namespace sporeling::ms
