#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "include/dataset/constants.h"

namespace mindspore {
namespace dataset {

class TensorOperation;

namespace detail {
struct Parsed;
}

/// Turns the columns of one sample into others. Whatever is given a transform keeps its own share of it, so the object
/// may go at once. A constructor never fails: a wrong argument is reported when the transform is used.
class DATASET_API TensorTransform : public std::enable_shared_from_this<TensorTransform> {
 public:
  virtual ~TensorTransform() = default;

 protected:
  explicit TensorTransform(std::shared_ptr<TensorOperation> operation) : operation_(std::move(operation)) {}

 private:
  friend struct detail::Parsed;
  std::shared_ptr<TensorOperation> operation_;
};

namespace detail {

/// Brings the three ways to pass a transform, and lists of them, to one form.
struct Parsed {
  using Operation = std::shared_ptr<TensorOperation>;

  static Operation Of(const TensorTransform* transform) { return transform ? transform->operation_ : nullptr; }
  static Operation Of(const std::shared_ptr<TensorTransform>& transform) { return Of(transform.get()); }
  static Operation Of(std::reference_wrapper<TensorTransform> transform) { return Of(&transform.get()); }

  template <typename T>
  static std::pair<Operation, double> Of(const std::pair<T, double>& entry) {
    return {Of(entry.first), entry.second};
  }

  template <typename T>
  static auto Of(const std::vector<T>& list) {
    std::vector<decltype(Of(list.front()))> parsed;
    parsed.reserve(list.size());
    for (const T& each : list) parsed.push_back(Of(each));
    return parsed;
  }
};

}  // namespace detail
}  // namespace dataset
}  // namespace mindspore
