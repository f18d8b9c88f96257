#pragma once

#include <vector>

#include "formats/layers.h"
#include "formats/tflite/call.h"

// The integer arithmetic of LiteRT's reference kernels.

namespace sporeling::tflite {

ValueId dequantize(const Composer& c, ValueId x, const TensorInfo& info);
/// Halves go away from zero.
ValueId quantize(const Composer& c, ValueId x, const TensorInfo& info);

/// Input `index` less its zero point, times `factor`.
ValueId centred(const Call& call, size_t index, DType dtype = DType::kI32, double factor = 1);
ValueId rescaled(const Composer& c, ValueId x, double factor);
/// The node's output, from numbers on its scale: rounded, with its zero point, and within its activation's range.
ValueId saturated(const Call& call, ValueId x, bool adds_zero_point = true);

/// A layer that sums products of input `data` and input `weights`, and adds the optional input `bias`, in whichever
/// arithmetic their types call for. Integer weights with real data are simply widened.
class Products {
 public:
  Products(const Call& call, size_t data, size_t weights, size_t bias);

  ValueId data() const { return data_; }
  /// The data with their channels first.
  ValueId image() const { return call_.channels_first(data_); }
  ValueId weights() const { return weights_; }
  /// The node's output. The sums of each output channel lie along `axis`.
  ValueId finish(ValueId sums, int axis) const;

 private:
  const Call& call_;
  ValueId data_;
  ValueId weights_;
  ValueId bias_ = kNoValue;
  std::vector<double> factors_;  ///< None for real numbers.
};

}  // namespace sporeling::tflite
