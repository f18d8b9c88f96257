#include "include/dataset/transforms.h"

#include <compare>
#include <unordered_map>

#include "data/core/boundary.h"
#include "data/core/operation.h"

namespace sporeling::data {
namespace {

namespace api = mindspore::dataset;

bool holds(api::RelationalOp relation, std::partial_ordering order) {
  const std::array results = {is_eq(order), is_neq(order), is_lt(order), is_lteq(order), is_gt(order), is_gteq(order)};
  return results[static_cast<size_t>(relation)];
}

Tensor compare(const Tensor& tensor, api::RelationalOp relation, const Tensor& constant) {
  Tensor result({DType::kBool, tensor.shape()});
  const std::span<bool> truths = result.elements<bool>();
  const auto as = [&]<typename T>(DType dtype, T) {
    const Tensor left = cast(tensor, dtype);
    const T right = cast(constant, dtype).elements<T>()[0];
    std::ranges::transform(left.elements<T>(), truths.begin(), [&](T x) { return holds(relation, x <=> right); });
  };
  // Whether the constant fits the 64-bit type that holds the tensor.
  const auto shares_a_type = [&] {
    return cast(constant, DType::kI64).elements<int64_t>()[0] >= 0 ||
           (tensor.dtype() == DType::kU64) == (constant.dtype() == DType::kU64);
  };
  if (tensor.dtype() == DType::kString && constant.dtype() == DType::kString) {
    for (int64_t i = 0; i < std::ssize(truths); ++i)
      truths[i] = holds(relation, tensor.string_at(i) <=> constant.string_at(0));
  } else if (tensor.dtype() == DType::kF32) {
    as(DType::kF32, float{});
  } else if (is_float(tensor.dtype()) || is_float(constant.dtype()) || !shares_a_type()) {
    as(DType::kF64, double{});
  } else if (tensor.dtype() == DType::kU64) {
    as(DType::kU64, uint64_t{});
  } else {
    as(DType::kI64, int64_t{});
  }
  return result;
}

int64_t from_either_end(int64_t index, int64_t count) {
  expect(index >= -count && index < count, "the index ", index, " is out of range for ", count);
  return index < 0 ? index + count : index;
}

Tensor one_hot(const Tensor& labels, int64_t classes, double smoothing) {
  expect(is_integer(labels.dtype()), "labels must be integers, not ", labels.dtype());
  Shape shape = labels.count() == 1 ? Shape{} : labels.shape();
  if (shape.rank() == 2 && shape[1] == 1) shape.erase(1);
  shape.push_back(classes);
  const Tensor indices = cast(labels, DType::kI64);
  const Tensor result({DType::kF64, shape});
  const std::span<double> shares = result.elements<double>();
  std::ranges::fill(shares, smoothing / static_cast<double>(classes));
  int64_t row = 0;
  for (const int64_t label : indices.elements<int64_t>())
    shares[row++ * classes + from_either_end(label, classes)] += 1 - smoothing;
  return smoothing == 0 ? cast(result, labels.dtype()) : result;
}

std::vector<int64_t> chosen_by(const api::SliceOption& option, int64_t extent) {
  std::vector<int64_t> indices = option.indices_;
  for (int64_t& index : indices) index = from_either_end(index, extent);
  if (!indices.empty()) return indices;
  const int64_t step = std::clamp(option.slice_.step_, -extent - 1, extent + 1);
  const auto bound = [&](int64_t given) {
    return std::clamp<int64_t>(given < 0 ? given + extent : given, step < 0 ? -1 : 0, step < 0 ? extent - 1 : extent);
  };
  const int64_t stop = bound(option.slice_.stop_);
  for (int64_t at = bound(option.slice_.start_); step < 0 ? at > stop : at < stop; at += step) indices.push_back(at);
  return indices;
}

void unique(Row& row, Random&) {
  expect_columns(row, 1);
  const Tensor values = row[0];
  expect(values.shape().rank() == 1, "the input must have one axis, but is ", values.type());
  const size_t size = size_of(values.dtype());
  std::unordered_map<std::string_view, int32_t> seen;
  std::vector<int64_t> firsts;
  std::vector<int32_t> places;
  std::vector<int32_t> counts;
  for (int64_t i = 0; i < values.shape()[0]; ++i) {
    const std::string_view bytes(reinterpret_cast<const char*>(values.bytes()) + i * size, size);
    const auto [found, is_new] =
        seen.emplace(values.dtype() == DType::kString ? values.string_at(i) : bytes, seen.size());
    if (is_new) firsts.push_back(i);
    counts.resize(firsts.size());
    ++counts[places.emplace_back(found->second)];
  }
  row = {gather(values, 0, firsts), tensor_of(DType::kI32, values.shape(), places),
         tensor_of(DType::kI32, {std::ssize(counts)}, counts)};
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::transforms {

using namespace sporeling::data;
using sporeling::Shape;
using sporeling::Tensor;

Compose::Compose(detail::Parsed, const std::vector<Operation>& transforms)
    : TensorTransform(transform("Compose", [&] { return in_turn(steps_of(transforms)); })) {}

RandomApply::RandomApply(detail::Parsed, const std::vector<Operation>& transforms, double prob)
    : TensorTransform(transform("RandomApply", [&] { return sometimes(prob, in_turn(steps_of(transforms))); })) {}

RandomChoice::RandomChoice(detail::Parsed, const std::vector<Operation>& transforms)
    : TensorTransform(transform("RandomChoice", [&] { return one_of(steps_of(transforms)); })) {}

Concatenate::Concatenate(int8_t axis, const MSTensor& prepend, const MSTensor& append)
    : TensorTransform(transform("Concatenate", [&] {
        within(axis, -1, 0, "the axis");
        return [before = take_if_given(prepend), after = take_if_given(append)](Row& row, Random&) {
          if (before) row.insert(row.begin(), *before);
          if (after) row.push_back(*after);
          expect(row[0].shape().rank() == 1, "the inputs must have one axis, but one is ", row[0].type());
          row = {concatenate(row)};
        };
      })) {}

Duplicate::Duplicate()
    : TensorTransform(transform("Duplicate", [] {
        return [](Row& row, Random&) {
          expect_columns(row, 1);
          row.push_back(row[0]);
        };
      })) {}

Fill::Fill(const MSTensor& fill_value)
    : TensorTransform(transform("Fill", [&] {
        return on_columns([value = take(fill_value)](const Tensor& x) { return filled(x.type(), &value); });
      })) {}

Mask::Mask(RelationalOp op, const MSTensor& constant, DataType ms_type)
    : TensorTransform(transform("Mask", [&] {
        within(op, 0, 5, "the relation");
        check(take(constant).count() == 1, "the constant must be one element");
        return on_columns([op, value = take(constant), dtype = dtype_of(ms_type)](const Tensor& x) {
          return cast(compare(x, op, value), dtype);
        });
      })) {}

OneHot::OneHot(int32_t num_classes, double smoothing_rate)
    : TensorTransform(transform("OneHot", [&] {
        within(num_classes, 1, kLargest, "the number of classes");
        within(smoothing_rate, 0, 1, "the smoothing rate");
        return on_columns([=](const Tensor& x) { return one_hot(x, num_classes, smoothing_rate); });
      })) {}

PadEnd::PadEnd(const std::vector<dsize_t>& pad_shape, const MSTensor& pad_value)
    : TensorTransform(transform("PadEnd", [&] {
        for (const int64_t extent : pad_shape) within(extent, -1, kLargest, "an extent");
        return on_columns([wanted = Shape(pad_shape), value = take_if_given(pad_value)](const Tensor& x) {
          Shape shape = wanted;
          for (int axis = 0; axis < std::min(shape.rank(), x.shape().rank()); ++axis) {
            if (shape[axis] < 0) shape[axis] = x.shape()[axis];
          }
          return pad_end(x, shape, value ? &*value : nullptr);
        });
      })) {}

Slice::Slice(const std::vector<SliceOption>& slice_input)
    : TensorTransform(transform("Slice", [&] {
        for (const SliceOption& option : slice_input)
          check(option.all_ || option.slice_.valid() || !option.indices_.empty(), "an option selects nothing");
        return on_columns([slice_input](Tensor x) {
          expect(x.shape().rank() >= std::ssize(slice_input), "there are more options than ", x.type(), " has axes");
          for (int axis = 0; axis < std::ssize(slice_input); ++axis) {
            if (!slice_input[axis].all_) x = gather(x, axis, chosen_by(slice_input[axis], x.shape()[axis]));
          }
          return x;
        });
      })) {}

TypeCast::TypeCast(DataType data_type)
    : TensorTransform(transform("TypeCast", [&] {
        return on_columns([dtype = dtype_of(data_type)](const Tensor& x) { return cast(x, dtype); });
      })) {}

Unique::Unique() : TensorTransform(transform("Unique", [] { return unique; })) {}

}  // namespace mindspore::dataset::transforms
