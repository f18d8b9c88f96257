#pragma once

#include <cmath>

#include "ir/op.h"
#include "ir/ops/resize.h"

// Primitives that read a float tensor [batch, channels, spatial...] at places that are data.

namespace sporeling {

/// (x, float points [batch, n, an entry for each spatial axis]) gives [batch, channels, n]. Element `i` is at `i`.
struct Sample {
  static constexpr std::string_view kName = "Sample";
  enum class Outside {
    kZero,
    kEdge,
    kMirrorAtCentres,  ///< The mirrors stand in the middle of the outermost elements.
    kMirrorAtBorders,
  };
  Resize::Filter filter = Resize::Filter::kLinear;
  Outside outside = Outside::kZero;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double work(Operands operands, const Shape& result) const {
    return volume_of(result) * std::pow(filter == Resize::Filter::kCubic ? 4 : 2, operands[1].shape.back());
  }
};

/// (x with two spatial axes, regions [n, 4] as left, top, right and bottom, the image of each [n]) gives
/// [n, channels, height, width].
struct PoolRegions {
  static constexpr std::string_view kName = "PoolRegions";
  enum class Kind {
    kMeanOfSamples,  ///< As ONNX's RoiAlign, and so is the next.
    kMaxOfSamples,
    kMaxOfElements,  ///< As its MaxRoiPool.
  };
  Kind kind = Kind::kMeanOfSamples;
  int64_t height = 1;
  int64_t width = 1;
  int64_t samples = 0;  ///< Along each side of a cell, or zero for one an element.
  float least_side = 0;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double work(Operands operands, const Shape& result) const {
    return volume_of(result) *
           (samples > 0 ? 4 * volume_of({samples, samples}) : 4 + volume_of(operands[0].shape.slice(2, 4)));
  }
};

}  // namespace sporeling
