#pragma once

#include "gpu/device_lowering.h"

namespace sporeling::gpu {

/// A call of kernels/product.cl in the making. It still lacks its left side and its ending.
class Product {
 public:
  Product(DeviceLowering& lowering, int64_t parts, int64_t rows, int64_t depth, int64_t columns, int64_t taps = 1);

  /// The right side is a view [..., depth, columns], whose leading axes broadcast to `batch`.
  void take_right(const View& matrices, Shape batch);
  /// The right side is packed from the elements that `make` gives, seen as [parts, taps, depth, columns] by `strides`.
  void pack_right(const std::shared_ptr<Constant>& source, const Dims& strides, bool may_round,
                  const std::function<Tensor()>& make);
  /// The left side is a view [parts..., rows..., depth].
  Call& take_left(const View& matrices);
  /// The left side has been given to `call`, and `step` lies between its terms.
  Call& with_window(int64_t step);

  Call& call() { return call_; }
  std::string name() const;
  double flops() const;

 private:
  Call& choose_loads(int64_t step);

  DeviceLowering& lowering_;
  Shape size_;  ///< Of the right side, as `pack_right` sees it.
  int64_t rows_;
  int64_t tile_columns_;
  Call call_;
};

}  // namespace sporeling::gpu
