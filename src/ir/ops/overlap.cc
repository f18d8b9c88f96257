#include "ir/ops/overlap.h"

#include <algorithm>

#include "base/error.h"
#include "base/integers.h"
#include "ir/elements.h"
#include "ir/ops/checks.h"

namespace sporeling {

TensorType Overlap::infer(Operands operands) const {
  check_count(operands.first(operands.size() == 4 ? 3 : operands.size()), 3);
  const Operand& x = operands[0];
  const auto rank = static_cast<int>(window.axes.size());
  window.check();
  check_number(x);
  check_rank(x, rank + 3, "input");
  check_list(operands[1], "extents", rank);
  check_list(operands[2], "crops", rank);
  int64_t taps = 1;
  for (const WindowAxis& axis : window.axes) taps = checked_mul(taps, axis.size);
  require(may_equal(x.shape[1], taps), "the input ", x, " does not have the window's ", taps, " taps");

  Shape shape = operands[1].value != nullptr ? listed_extents(operands[1]) : Dims::filled(rank, kDynamic);
  for (int axis = 0; axis < rank && operands[1].value != nullptr && operands[2].value != nullptr; ++axis) {
    constexpr int64_t kLimit = int64_t{1} << 60;
    const int64_t crop = listed_extents(operands[2])[axis];
    require(shape[axis] >= 0, "its result would have an extent of ", shape[axis]);
    require(crop > -kLimit && crop < kLimit && checked_mul(x.shape[3 + axis], window.axes[axis].stride) < kLimit,
            "a size overflows along spatial axis ", axis);
  }
  shape.insert(0, x.shape[2]);
  shape.insert(0, x.shape[0]);
  return {x.dtype, shape};
}

void Overlap::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  std::fill_n(result.bytes(), byte_size(result.type()), std::byte{0});
  if (x.count() == 0) return;
  const auto crops = operands[2].elements<const int64_t>();
  Shape sizes;
  for (const WindowAxis& axis : window.axes) sizes.push_back(axis.size);
  const Dims tap_strides = dense_strides(sizes);
  Dims index = Dims::filled(x.shape().rank(), 0);
  int64_t source = 0;
  do {
    int64_t target = index[0] * x.shape()[2] + index[2];
    for (int axis = 0; axis < sizes.rank() && target >= 0; ++axis) {
      const WindowAxis& along = window.axes[axis];
      const int64_t tap = index[1] / tap_strides[axis] % along.size;
      const int64_t at = index[3 + axis] * along.stride + tap * along.dilation - crops[axis];
      const int64_t extent = result.shape()[2 + axis];
      target = at >= 0 && at < extent ? target * extent + at : -1;
    }
    const double weight = operands.size() > 3 ? load<double>(operands[3], index[1] * x.shape()[2] + index[2]) : 1;
    if (target >= 0) store(result, target, load<double>(result, target) + weight * load<double>(x, source));
    ++source;
  } while (next_index(index, x.shape()));
}

}  // namespace sporeling
