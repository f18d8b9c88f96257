#include "runtime/lower/chain.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/integers.h"

namespace sporeling {
namespace {

using kernels::Range;

int64_t ring_pixel_step(int64_t channels) { return round_up(channels, kernels::kLineFloats); }

}  // namespace

/// One thread's way down one image.
class Chain::Pass {
 public:
  Pass(const Chain& chain, const Frame& frame, float* scratch, int64_t image, Range rows, Range slices)
      : chain_(chain), frame_(frame) {
    const View& input = chain.input_;
    const auto input_size = static_cast<int64_t>(size_of(input.dtype));
    AnyImage source = {{frame.bytes(input.address) + image * input.strides[0] * input_size, input.shape[2],
                        input.shape[3], input.strides[3], input.strides[2], input.shape[2]},
                       input_size};
    const Layer& first = chain.links_[0].layer;
    for (size_t i = 0; i < chain.links_.size(); ++i) {
      const Link& link = chain.links_[i];
      const ImageSize& size = link.size;
      const Range channels = chain.can_slice_ ? first.slices.columns_of(slices) : Range{0, size.channels};
      if (i == 0 && first.is_channelwise) source.data += channels.begin * input_size;
      AnyImage target = {{reinterpret_cast<std::byte*>(scratch + link.ring_offset), size.height, size.width,
                          ring_pixel_step(channels.size()), 0, link.rows_at_once},
                         link.element_size};
      if (i + 1 == chain.links_.size()) {
        target.data = frame.bytes(chain.output_.address) +
                      (image * size.pixels() * chain.output_.step + channels.begin) * link.element_size;
        target.pixel_step = chain.output_.step;
        target.rows_kept = size.height;
      }
      target.row_step = target.width * target.pixel_step;
      bands_[i] = {image, std::exchange(source, target), target, {}, channels, scratch + chain.layer_scratch_offset_};
    }

    int64_t first_row = rows.begin;
    for (size_t i = chain.links_.size(); i-- > 0;) {
      bands_[i].rows.end = first_row;
      first_row = std::max<int64_t>(chain.links_[i].layer.y.start(first_row), 0);
    }
  }

  /// Has layer `index` make its rows up to `end`.
  void advance(size_t index, int64_t end) {
    const Link& link = chain_.links_[index];
    Band& band = bands_[index];
    while (band.rows.end < end) {
      const int64_t begin = band.rows.end;
      const int64_t before_wrap = band.output.rows_kept - begin % band.output.rows_kept;
      band.rows = {begin, std::min(end, begin + std::min(link.rows_at_once, before_wrap))};
      if (index > 0) {
        const kernels::Slide& y = link.layer.y;
        advance(index - 1, std::min(y.start(begin) + y.reach(band.rows.size()), band.input.height));
      }
      link.layer.run(frame_, band);
    }
  }

 private:
  const Chain& chain_;
  const Frame& frame_;
  std::array<Band, kMaxLayers> bands_;
};

Chain::Chain(const Lowering& lowering, std::vector<Layer> layers, const View& input, const View& output)
    : input_(input), output_(output) {
  for (Layer& layer : layers) {
    const ImageSize size(lowering.shape(layer.result));
    const auto element_size = static_cast<int64_t>(size_of(lowering[layer.result].type.dtype));
    links_.push_back({std::move(layer), size, element_size});
  }
  can_slice_ = std::all_of(links_.begin() + 1, links_.end(), [&](const Link& link) {
    return link.layer.is_channelwise && links_[0].layer.slices.width % link.layer.grain == 0;
  });
  flatten_if_pixelwise();
  size_rings();
  weigh_parts();
}

/// As one column of pixels, even a small image can be shared out evenly.
void Chain::flatten_if_pixelwise() {
  const Shape& shape = input_.shape;
  const std::optional<View> column = reshape(input_, {shape[0], shape[1], shape[2] * shape[3], 1});
  if (!column || !std::all_of(links_.begin(), links_.end(), [](const Link& link) { return link.layer.is_pixelwise; }))
    return;
  input_ = *column;
  input_.strides[3] = input_.strides[2];
  for (Link& link : links_) link.size.height *= std::exchange(link.size.width, 1);
}

void Chain::size_rings() {
  // Each pass over the weights should serve enough pixels to pay for it, and more if they do not stay in the cache.
  constexpr int64_t kCachedWeights = 64 << 10;
  int64_t weight_floats = 0;
  for (const Link& link : links_) weight_floats += link.layer.weight_floats;
  const ImageSize& last = links_.back().size;
  const int64_t most_rows = ceil_div(weight_floats >= INT32_MAX       ? 448
                                     : weight_floats > kCachedWeights ? 256
                                                                      : 112,
                                     last.width);

  int64_t rows = ceil_div(last.height, ceil_div(last.height, most_rows));
  int64_t layer_scratch = 0;
  for (size_t i = links_.size(); i-- > 0;) {
    Link& link = links_[i];
    link.rows_at_once = std::min(rows, link.size.height);
    rows = link.layer.y.reach(link.rows_at_once);
    const int64_t staged = checked_mul(rows, link.layer.scratch_per_input_row);
    layer_scratch = std::max(layer_scratch, link.layer.needs.scratch_floats + staged);
    if (i + 1 == links_.size()) continue;
    link.ring_offset = layer_scratch_offset_;
    const int64_t bytes = link.rows_at_once * link.size.width * ring_pixel_step(link.size.channels) * link.element_size;
    layer_scratch_offset_ += round_up(ceil_div(bytes, sizeof(float)), kernels::kLineFloats);
  }
  scratch_floats_ = layer_scratch_offset_ + layer_scratch;
}

void Chain::weigh_parts() {
  const ImageSize& last = links_.back().size;
  const kernels::Panels& slices = links_[0].layer.slices;
  grid_ = {.extent = {last.batch * last.height, can_slice_ ? slices.count() : 1},
           .extra_rows = kRowsPerWeightFetch / static_cast<double>(last.width),
           .extra_columns = kColumnsPerInputFetch / static_cast<double>(slices.width)};
  double rows_per_last_row = 1;
  for (size_t i = links_.size(); i-- > 0;) {
    const Layer& layer = links_[i].layer;
    grid_.work += layer.work;
    rows_per_last_row *= static_cast<double>(layer.y.stride);
    // The halo, which the parts on both sides of a cut compute.
    if (i > 0) grid_.extra_rows += static_cast<double>(layer.y.reach(1) - 1) / 2 / rows_per_last_row;
  }
  grid_.least_piece.rows = static_cast<int64_t>(std::min(16 * grid_.extra_rows, 1e9)) + 1;
  if (links_[0].layer.scratch_per_input_row == 0) grid_.least_piece.columns = 2;
}

void Chain::operator()(const Frame& frame) const {
  const int64_t height = links_.back().size.height;
  split(frame.team, grid_, [&](Range part, Range slices, int member) {
    for (int64_t image = part.begin / height; image * height < part.end; ++image) {
      const Range rows = {std::max<int64_t>(part.begin - image * height, 0),
                          std::min(part.end - image * height, height)};
      Pass(*this, frame, frame.scratch(member), image, rows, slices).advance(links_.size() - 1, rows.end);
    }
  });
}

}  // namespace sporeling
