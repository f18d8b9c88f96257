#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "include/api/types.h"
#include "include/dataset/constants.h"
#include "include/dataset/tensor_transform.h"

// Transforms for tensors of any kind.

namespace mindspore {
namespace dataset {

/// As Python's: negative bounds count from the end, and bounds past an end stop there.
class Slice {
 public:
  Slice() = default;
  Slice(dsize_t start, dsize_t stop, dsize_t step = 1) : start_(start), stop_(stop), step_(step) {}
  explicit Slice(dsize_t stop) : stop_(stop), step_(1) {}

  bool valid() const { return step_ != 0; }

  dsize_t start_ = 0;
  dsize_t stop_ = 0;
  dsize_t step_ = 0;
};

/// What `transforms::Slice` keeps of one axis.
class SliceOption {
 public:
  explicit SliceOption(bool all) : all_(all) {}
  explicit SliceOption(const std::vector<dsize_t>& indices) : indices_(indices) {}
  explicit SliceOption(const Slice& slice) : slice_(slice) {}

  std::vector<dsize_t> indices_;
  Slice slice_;
  bool all_ = false;
};

namespace transforms {

/// Applies the transforms in turn.
class DATASET_API Compose final : public TensorTransform {
 public:
  explicit Compose(const std::vector<TensorTransform*>& transforms)
      : Compose(detail::Parsed{}, detail::Parsed::Of(transforms)) {}
  explicit Compose(const std::vector<std::shared_ptr<TensorTransform>>& transforms)
      : Compose(detail::Parsed{}, detail::Parsed::Of(transforms)) {}
  explicit Compose(const std::vector<std::reference_wrapper<TensorTransform>>& transforms)
      : Compose(detail::Parsed{}, detail::Parsed::Of(transforms)) {}

 private:
  Compose(detail::Parsed, const std::vector<std::shared_ptr<TensorOperation>>& transforms);
};

/// Joins `prepend`, the columns and `append`, which all have one axis and one type.
class DATASET_API Concatenate final : public TensorTransform {
 public:
  explicit Concatenate(int8_t axis = 0, const MSTensor& prepend = {}, const MSTensor& append = {});
};

/// Makes two columns of one.
class DATASET_API Duplicate final : public TensorTransform {
 public:
  Duplicate();
};

/// Sets every element.
class DATASET_API Fill final : public TensorTransform {
 public:
  explicit Fill(const MSTensor& fill_value);
};

/// 1 where `element op constant` holds, and 0 elsewhere.
class DATASET_API Mask final : public TensorTransform {
 public:
  Mask(RelationalOp op, const MSTensor& constant, DataType ms_type = DataType::kNumberTypeBool);
};

/// Adds an axis of classes. A negative label counts from the end. The type stays, but with smoothing is float64.
class DATASET_API OneHot final : public TensorTransform {
 public:
  explicit OneHot(int32_t num_classes, double smoothing_rate = 0.0);
};

/// Pads or cuts each axis at its end. An extent of -1 stays as it is.
class DATASET_API PadEnd final : public TensorTransform {
 public:
  explicit PadEnd(const std::vector<dsize_t>& pad_shape, const MSTensor& pad_value = {});
};

/// Applies all the transforms, or none.
class DATASET_API RandomApply final : public TensorTransform {
 public:
  explicit RandomApply(const std::vector<TensorTransform*>& transforms, double prob = 0.5)
      : RandomApply(detail::Parsed{}, detail::Parsed::Of(transforms), prob) {}
  explicit RandomApply(const std::vector<std::shared_ptr<TensorTransform>>& transforms, double prob = 0.5)
      : RandomApply(detail::Parsed{}, detail::Parsed::Of(transforms), prob) {}
  explicit RandomApply(const std::vector<std::reference_wrapper<TensorTransform>>& transforms, double prob = 0.5)
      : RandomApply(detail::Parsed{}, detail::Parsed::Of(transforms), prob) {}

 private:
  RandomApply(detail::Parsed, const std::vector<std::shared_ptr<TensorOperation>>& transforms, double prob);
};

/// Applies one of the transforms.
class DATASET_API RandomChoice final : public TensorTransform {
 public:
  explicit RandomChoice(const std::vector<TensorTransform*>& transforms)
      : RandomChoice(detail::Parsed{}, detail::Parsed::Of(transforms)) {}
  explicit RandomChoice(const std::vector<std::shared_ptr<TensorTransform>>& transforms)
      : RandomChoice(detail::Parsed{}, detail::Parsed::Of(transforms)) {}
  explicit RandomChoice(const std::vector<std::reference_wrapper<TensorTransform>>& transforms)
      : RandomChoice(detail::Parsed{}, detail::Parsed::Of(transforms)) {}

 private:
  RandomChoice(detail::Parsed, const std::vector<std::shared_ptr<TensorOperation>>& transforms);
};

/// Selects along the first axes, none of which goes away.
class DATASET_API Slice final : public TensorTransform {
 public:
  explicit Slice(const std::vector<SliceOption>& slice_input);
};

/// Floats become integers by truncation and saturate; integers wrap round.
class DATASET_API TypeCast final : public TensorTransform {
 public:
  explicit TypeCast(DataType data_type);
};

/// Of one axis: the distinct values as they first appear, each element's index among them, and their counts.
class DATASET_API Unique final : public TensorTransform {
 public:
  Unique();
};

}  // namespace transforms
}  // namespace dataset
}  // namespace mindspore
