#pragma once

#include <vector>

#include "runtime/lower/layer.h"
#include "runtime/split.h"

namespace sporeling {

/// Layers that run depth-first. Each makes a few rows whenever the next needs them, into a ring that holds no more than
/// that, so the tensors between them never leave the cache. Threads take bands of the last layer's rows, or, where all
/// layers but the first are channelwise, slices of its channels.
class Chain {
 public:
  static constexpr size_t kMaxLayers = 8;

  /// `input` has the axes batch, channels, height and width. `output` is collapsed to pixels by channels.
  Chain(const Lowering& lowering, std::vector<Layer> layers, const View& input, const View& output);

  int64_t scratch_floats() const { return scratch_floats_; }
  void operator()(const Frame& frame) const;

 private:
  struct Link {
    Layer layer;
    ImageSize size;
    int64_t element_size = 0;
    int64_t rows_at_once = 0;  ///< And for all but the last, the rows in its ring.
    int64_t ring_offset = 0;
  };
  class Pass;

  void flatten_if_pixelwise();
  void size_rings();
  void weigh_parts();

  std::vector<Link> links_;
  View input_;
  Matrix output_;
  Grid grid_;
  bool can_slice_ = false;
  int64_t layer_scratch_offset_ = 0;
  int64_t scratch_floats_ = 0;
};

}  // namespace sporeling
