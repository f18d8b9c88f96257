#include "runtime/lower/chain.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/integers.h"
#include "runtime/lower/tune.h"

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
    kernels::Image source = {frame.floats(input.address) + image * input.strides[0],
                             input.shape[2],
                             input.shape[3],
                             input.strides[3],
                             input.strides[2],
                             input.shape[2]};
    const Layer& first = chain.links_[0].layer;
    for (size_t i = 0; i < chain.links_.size(); ++i) {
      const Link& link = chain.links_[i];
      const ImageSize& size = link.size;
      const Range channels = chain.can_slice_ ? first.slices.columns_of(slices) : Range{0, size.channels};
      if (i == 0 && first.is_channelwise) source.data += channels.begin;
      kernels::Image target = {scratch + link.ring_offset,       size.height, size.width,
                               ring_pixel_step(channels.size()), 0,           link.rows_at_once};
      if (i + 1 == chain.links_.size()) {
        target.data = frame.write(chain.output_)[image * size.pixels()] + channels.begin;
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
  int64_t weight_floats = 0;
  for (Layer& layer : layers) {
    weight_floats += layer.weight_floats;
    grid_.work += layer.work;
    const ImageSize size(lowering.shape(layer.result));
    links_.push_back({std::move(layer), size});
  }
  const auto is_pixelwise = [](const Link& link) { return link.layer.is_pixelwise; };
  const std::optional<View> column = reshape(input, {input.shape[0], input.shape[1], input.shape[2] * input.shape[3], 1});
  if (column && std::all_of(links_.begin(), links_.end(), is_pixelwise)) {
    // As one column of pixels, even a small image can be shared out evenly.
    input_ = *column;
    input_.strides[3] = input_.strides[2];
    for (Link& link : links_) link.size.height *= std::exchange(link.size.width, 1);
  }
  const Layer& first = links_[0].layer;
  const ImageSize& last = links_.back().size;
  can_slice_ =
      std::all_of(links_.begin() + 1, links_.end(), [](const Link& link) { return link.layer.is_channelwise; });

  // Each pass over a layer's weights should serve enough pixels to pay for fetching them.
  const int64_t pixels_at_once = weight_floats > tune("T_HEAVY", 64 << 10) ? tune("T_PIXH", 256) : tune("T_PIX", 112);
  int64_t rows = ceil_div(pixels_at_once, last.width);
  rows = ceil_div(last.height, ceil_div(last.height, rows));
  int64_t layer_scratch = 0;
  double halo = 0;
  double rows_per_last_row = 1;
  for (size_t i = links_.size(); i-- > 0;) {
    Link& link = links_[i];
    link.rows_at_once = std::min(rows, link.size.height);
    rows = link.layer.y.reach(link.rows_at_once);
    layer_scratch =
        std::max(layer_scratch, link.layer.needs.scratch_floats + checked_mul(rows, link.layer.scratch_per_input_row));
    if (i + 1 < links_.size()) {
      link.ring_offset = scratch_floats_;
      scratch_floats_ += link.rows_at_once * link.size.width * ring_pixel_step(link.size.channels);
    }
    rows_per_last_row *= static_cast<double>(link.layer.y.stride);
    if (i > 0) halo += static_cast<double>(link.layer.y.reach(1) - 1) / 2 / rows_per_last_row;
  }
  layer_scratch_offset_ = scratch_floats_;
  scratch_floats_ += layer_scratch;

  constexpr double kPixelsPerWeightFetch = 8;
  grid_.extent = {last.batch * last.height, can_slice_ ? first.slices.count() : 1};
  grid_.extra_rows = halo + kPixelsPerWeightFetch / static_cast<double>(last.width);
  grid_.extra_columns = 10.0 / static_cast<double>(first.slices.width);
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
