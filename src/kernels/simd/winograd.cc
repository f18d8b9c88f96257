#include "kernels/simd/entry_points.h"
#include "kernels/simd/tile.h"

// F(4x4, 3x3) with the points 0, 1, -1, 2, -2 and infinity: a 6x6 patch and the filter are each transformed into 36
// numbers, whose products, summed over the channels, transform back into 4x4 outputs. That is 36 matrix products, one
// a "plane".
//
// Transformed weights would be four times the size, and could not be turned back exactly. Making them as they are
// needed costs little more than fetching them would, and they are made with the filter's rows unscaled, which halves
// that cost: the output transform applies the factors 1/4, -1/6, -1/6, 1/24, 1/24 and 1 instead.

namespace sporeling::kernels::SPORELING_ISA {
namespace {

constexpr int kSide = 6;
constexpr int kPlanes = kSide * kSide;
constexpr int kTile = Winograd::kTile;
constexpr int64_t kWidestPanel = kPanelWidth + kLanes;

/// The channels whose weights are transformed at once.
constexpr int64_t kBlockDepth = 64;

/// An odd number of cache lines, so that the planes fall in different cache sets.
int64_t plane_size(int64_t floats) { return (parts_of(floats, kLineFloats) | 1) * kLineFloats; }

/// The parts of the scratch.
struct Workspace {
  Workspace(int64_t tiles, int64_t channels)
      : patch_step(plane_size(channels)),
        patch_plane(plane_size(tiles * patch_step)),
        sum_plane(plane_size(tiles * kWidestPanel)),
        weight_plane(plane_size(lesser(channels, kBlockDepth) * kWidestPanel)),
        patches(patch_step),
        sums(patches + kPlanes * patch_plane),
        weights(sums + kPlanes * sum_plane),
        size(weights + kSide * weight_plane) {}

  int64_t patch_step;
  int64_t patch_plane;
  int64_t sum_plane;
  int64_t weight_plane;
  int64_t patches;  ///< Before them is a pixel of zeros, for the padding.
  int64_t sums;
  int64_t weights;
  int64_t size;
};

struct Place {
  int64_t image;
  int64_t y;
  int64_t x;
};

Place place_of(const Winograd& convolution, int64_t tile) {
  const int64_t across = parts_of(convolution.output_size.columns, kTile);
  const int64_t down = parts_of(convolution.output_size.rows, kTile);
  return {tile / across / down, tile / across % down * kTile, tile % across * kTile};
}

SPORELING_INLINE void transform_patch(const Vector (&d)[kSide], Vector (&out)[kSide]) {
  const Vector even_one = hn::NegMulAdd(splat(4), d[2], d[4]);
  const Vector odd_one = hn::NegMulAdd(splat(4), d[1], d[3]);
  const Vector even_two = d[4] - d[2];
  const Vector odd_two = d[3] - d[1];
  out[0] = hn::MulAdd(splat(4), d[0] - d[2], even_two);
  out[1] = even_one + odd_one;
  out[2] = even_one - odd_one;
  out[3] = hn::MulAdd(splat(2), odd_two, even_two);
  out[4] = hn::NegMulAdd(splat(2), odd_two, even_two);
  out[5] = hn::NegMulAdd(splat(4), odd_two, d[5] - d[3]);
}

SPORELING_INLINE void transform_sums(const Vector (&m)[kSide], Vector (&out)[kTile]) {
  const Vector even_one = (m[1] + m[2]) * splat(-1.0F / 6);
  const Vector odd_one = (m[1] - m[2]) * splat(-1.0F / 6);
  const Vector even_two = m[3] + m[4];
  const Vector odd_two = m[3] - m[4];
  out[0] = hn::MulAdd(m[0], splat(0.25F), hn::MulAdd(even_two, splat(1.0F / 24), even_one));
  out[1] = hn::MulAdd(odd_two, splat(1.0F / 12), odd_one);
  out[2] = hn::MulAdd(even_two, splat(1.0F / 6), even_one);
  out[3] = hn::MulAdd(odd_two, splat(1.0F / 3), odd_one + m[5]);
}

void transform_input(const Winograd& convolution, const Workspace& space, int64_t tile, float* patch) {
  const Place place = place_of(convolution, tile);
  const Extent size = convolution.input_size;
  const float* pixels[kSide][kSide];
  for (int i = 0; i < kSide; ++i) {
    for (int j = 0; j < kSide; ++j) {
      const int64_t y = place.y + i - convolution.pad_top;
      const int64_t x = place.x + j - convolution.pad_left;
      const bool is_inside = y >= 0 && y < size.rows && x >= 0 && x < size.columns;
      pixels[i][j] =
          is_inside ? convolution.input[(place.image * size.rows + y) * size.columns + x] : convolution.scratch;
    }
  }

  const int64_t channels = convolution.channels;
  const int64_t plane = space.patch_plane;
  for (int64_t next = 0; next < channels; next += kLanes) {
    const int64_t channel = lesser(next, channels - kLanes);  // A last vector overlaps the one before.
    Vector half[kSide][kSide];
    SPORELING_UNROLL
    for (int i = 0; i < kSide; ++i) {
      Vector row[kSide];
      SPORELING_UNROLL
      for (int j = 0; j < kSide; ++j) row[j] = load(pixels[i][j] + channel);
      transform_patch(row, half[i]);
    }
    SPORELING_UNROLL
    for (int j = 0; j < kSide; ++j) {
      Vector column[kSide];
      transform_patch({half[0][j], half[1][j], half[2][j], half[3][j], half[4][j], half[5][j]}, column);
      float* to = patch + j * plane + channel;
      SPORELING_UNROLL
      for (int i = 0; i < kSide; ++i, to += kSide * plane) store(column[i], to);
    }
  }
}

/// Makes row `kRow` of the 6x6 planes from `count` consecutive floats of each tap.
template <int kRow>
void transform_weights(ConstRows taps, int64_t count, Rows planes) {
  for (int64_t i = 0; i < count; i += kLanes) {
    Vector g[3];
    SPORELING_UNROLL
    for (int x = 0; x < 3; ++x) {
      const auto tap = [&](int y) SPORELING_LAMBDA { return load(taps[y * 3 + x] + i); };
      if constexpr (kRow == 0) g[x] = tap(0);
      if constexpr (kRow == 1) g[x] = tap(0) + tap(2) + tap(1);
      if constexpr (kRow == 2) g[x] = tap(0) + tap(2) - tap(1);
      if constexpr (kRow == 3) g[x] = hn::MulAdd(splat(2), tap(1), hn::MulAdd(splat(4), tap(2), tap(0)));
      if constexpr (kRow == 4) g[x] = hn::NegMulAdd(splat(2), tap(1), hn::MulAdd(splat(4), tap(2), tap(0)));
      if constexpr (kRow == 5) g[x] = tap(2);
    }
    const Vector even_one = g[0] + g[2];
    const Vector even_two = hn::MulAdd(splat(4), g[2], g[0]);
    store(g[0], planes[0] + i);
    store(even_one + g[1], planes[1] + i);
    store(even_one - g[1], planes[2] + i);
    store(hn::MulAdd(splat(2), g[1], even_two), planes[3] + i);
    store(hn::NegMulAdd(splat(2), g[1], even_two), planes[4] + i);
    store(g[2], planes[5] + i);
  }
}

using WeightTransform = void (*)(ConstRows, int64_t, Rows);
constexpr WeightTransform kWeightTransforms[kSide] = {transform_weights<0>, transform_weights<1>, transform_weights<2>,
                                                      transform_weights<3>, transform_weights<4>, transform_weights<5>};

/// Fills the planes of sums for one panel.
void multiply_planes(const Winograd& convolution, const Workspace& space, const float* panel, int64_t pitch) {
  constexpr int64_t kNoOffset = 0;
  const int64_t channels = convolution.channels;
  const int64_t tap_step = channels * pitch;
  const Rows weights = {convolution.scratch + space.weights, space.weight_plane};
  Strip strip = {.a = {.step = space.patch_step, .run_offsets = &kNoOffset},
                 .c = {.step = pitch},
                 .extent = {convolution.tiles.size(), pitch}};
  for (int64_t k = 0; k < channels; k += kBlockDepth) {
    const int64_t depth = lesser(kBlockDepth, channels - k);
    const float* next_block = k + depth < channels ? panel + (k + depth) * pitch : panel + 9 * tap_step;
    strip.a.run_length = depth;
    strip.resumes = k > 0;
    strip.ahead_floats = depth * pitch / 4;
    for (int plane = 0; plane < kPlanes; ++plane) {
      if (plane % kSide == 0) kWeightTransforms[plane / kSide]({panel + k * pitch, tap_step}, depth * pitch, weights);
      strip.a.data = convolution.scratch + space.patches + plane * space.patch_plane + k;
      strip.b = weights[plane % kSide];
      strip.c.data = convolution.scratch + space.sums + plane * space.sum_plane;
      // Four planes share the fetching of each tap.
      strip.ahead = next_block + plane / 4 * tap_step + plane % 4 * strip.ahead_floats;
      multiply_strip(strip);
    }
  }
}

void transform_output(const Winograd& convolution, ConstRows planes, int64_t tile, Range columns) {
  const Place place = place_of(convolution, tile);
  const Extent size = convolution.output_size;
  const int64_t first_pixel = (place.image * size.rows + place.y) * size.columns + place.x;
  const int64_t height = lesser(kTile, size.rows - place.y);
  const int64_t width = lesser(kTile, size.columns - place.x);
  const Epilogue epilogue = convolution.epilogue.at(first_pixel, columns.begin);
  const Activation activation(epilogue.activation);
  const Rows output = {convolution.output[first_pixel] + columns.begin, convolution.output.step};

  for_each_vector(columns.size(), [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    Vector half[kSide][kTile];
    const float* from = planes.data + column;
    SPORELING_UNROLL
    for (auto& transformed : half) {
      Vector row[kSide];
      SPORELING_UNROLL
      for (int j = 0; j < kSide; ++j, from += planes.step) row[j] = load(from);
      transform_sums(row, transformed);
    }
    const Vector scale = epilogue.scale != nullptr ? load(epilogue.scale + column) : splat(1);
    const Vector bias = epilogue.bias != nullptr ? load(epilogue.bias + column) : zero();
    SPORELING_UNROLL
    for (int x = 0; x < kTile; ++x) {
      if (x >= width) break;
      Vector results[kTile];
      transform_sums({half[0][x], half[1][x], half[2][x], half[3][x], half[4][x], half[5][x]}, results);
      SPORELING_UNROLL
      for (int y = 0; y < kTile; ++y) {
        if (y >= height) break;
        const int64_t pixel = y * size.columns + x;
        Vector result = hn::MulAdd(results[y], scale, bias);
        if (epilogue.residual.data != nullptr) result += lanes.load(epilogue.residual[pixel] + column);
        lanes.store(activation.clamp(result), output[pixel] + column);
      }
    }
  });
  for (int64_t y = 0; y < height; ++y) {
    activate(activation.later, {output[y * size.columns], output.step}, {width, columns.size()});
  }
}

}  // namespace

int64_t winograd_scratch(int64_t tiles, int64_t channels) { return Workspace(tiles, channels).size; }

void winograd(const Winograd& convolution) {
  const Range tiles = convolution.tiles;
  const Workspace space(tiles.size(), convolution.channels);
  __builtin_memset(convolution.scratch, 0, convolution.channels * sizeof(float));
  for (int64_t i = 0; i < tiles.size(); ++i) {
    transform_input(convolution, space, tiles.begin + i, convolution.scratch + space.patches + i * space.patch_step);
  }
  const Panels panels = {convolution.columns, kLanes, kPanelWidth};
  for (int64_t panel = 0; panel < panels.count(); ++panel) {
    const Range columns = panels.columns_of({panel, panel + 1});
    const int64_t pitch = panels.pitch(panel);
    multiply_planes(convolution, space, convolution.weights + columns.begin * 9 * convolution.channels, pitch);
    for (int64_t i = 0; i < tiles.size(); ++i) {
      const ConstRows planes = {convolution.scratch + space.sums + i * pitch, space.sum_plane};
      transform_output(convolution, planes, tiles.begin + i, columns);
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
