#include "kernels/simd/entry_points.h"
#include "kernels/simd/narrow.h"
#include "kernels/simd/tile.h"

// F(4x4, 3x3): a 6x6 patch and the filter are each transformed into 36 numbers, whose products, summed over the
// channels, transform back into 4x4 outputs. That is 36 matrix products, one a "plane". The points are 0, p, -p, q, -q
// and infinity, with q = 1 / p = 1.5, which loses half as much to rounding as the usual 1 and 2.
//
// Transformed weights would be four times the size, and could not be turned back exactly. Making them as they are
// needed costs little more than fetching them would. To keep that cheap, the output transform applies their factors.

namespace sporeling::kernels::SPORELING_ISA {
namespace {

constexpr double kQ = 1.5;
constexpr double kP = 1 / kQ;

constexpr int kSide = 6;
constexpr int kPlanes = kSide * kSide;
constexpr int kTile = Winograd::kTile;
constexpr int64_t kWidestPanel = kPanelWidth + kLanes;

/// The channels whose weights are transformed at once. Transformed patches lie in blocks of as many channels: a block
/// has a row for each tile, and a row has the planes side by side. An odd line keeps rows in different cache sets.
constexpr int64_t kBlockDepth = 64;
constexpr int64_t kPatchStep = kPlanes * kBlockDepth + kLineFloats;
constexpr int64_t kWeightPlane = kBlockDepth * kWidestPanel + kLineFloats;

/// The tiles that are multiplied while the weights are being transformed, which hides the transform's loads and stores.
constexpr int kLeadTiles = kRegisters / 8;

/// The parts of the scratch.
struct Workspace {
  Workspace(int64_t tiles, int64_t channels)
      : rows(tiles <= 2 * kLeadTiles ? parts_of(tiles, kLeadTiles) * kLeadTiles : tiles),
        sum_plane((parts_of(rows * kWidestPanel, kLineFloats) | 1) * kLineFloats),
        patches(parts_of(channels, kLineFloats) * kLineFloats),
        sums(patches + parts_of(channels, kBlockDepth) * rows * kPatchStep),
        weights(sums + kPlanes * sum_plane),
        size(weights + kSide * kWeightPlane) {}

  /// So few tiles all go as leads, the last repeated to fill a group, and the transformed weights are never stored.
  bool has_only_leads() const { return rows <= 2 * kLeadTiles; }
  int64_t patch(int64_t tile, int64_t channel) const {
    return patches + (channel / kBlockDepth * rows + tile) * kPatchStep + channel % kBlockDepth;
  }

  int64_t rows;
  int64_t sum_plane;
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

/// factor x + addend
SPORELING_INLINE Vector scaled_plus(double factor, Vector x, Vector addend) {
  return hn::MulAdd(splat(static_cast<float>(factor)), x, addend);
}

SPORELING_INLINE void transform_patch(const Vector (&d)[kSide], Vector (&out)[kSide]) {
  const Vector even_p = scaled_plus(-kQ * kQ, d[2], d[4]);
  const Vector odd_p = scaled_plus(-kQ * kQ, d[1], d[3]);
  const Vector even_q = scaled_plus(-kP * kP, d[2], d[4]);
  const Vector odd_q = scaled_plus(-kP * kP, d[1], d[3]);
  out[0] = scaled_plus(-kP * kP, d[2], d[0]) + even_p;
  out[1] = scaled_plus(kP, odd_p, even_p);
  out[2] = scaled_plus(-kP, odd_p, even_p);
  out[3] = scaled_plus(kQ, odd_q, even_q);
  out[4] = scaled_plus(-kQ, odd_q, even_q);
  out[5] = scaled_plus(-kQ * kQ, d[3], d[5]) + scaled_plus(-kP * kP, d[3], d[1]);
}

SPORELING_INLINE void transform_sums(const Vector (&m)[kSide], Vector (&out)[kTile]) {
  constexpr double kAtP = 1 / (2 * (kP * kP - kQ * kQ));
  constexpr double kAtQ = -kAtP * kP * kP;
  const Vector even_p = m[1] + m[2];
  const Vector odd_p = m[1] - m[2];
  const Vector even_q = m[3] + m[4];
  const Vector odd_q = m[3] - m[4];
  out[0] = scaled_plus(kAtP, even_p, scaled_plus(kAtQ, even_q, m[0]));
  out[1] = scaled_plus(kAtP * kP, odd_p, odd_q * splat(kAtQ * kQ));
  out[2] = scaled_plus(kAtP * kP * kP, even_p, even_q * splat(kAtQ * kQ * kQ));
  out[3] = scaled_plus(kAtP * kP * kP * kP, odd_p, scaled_plus(kAtQ * kQ * kQ * kQ, odd_q, m[5]));
}

void transform_input(const Winograd& convolution, const Workspace& space, int64_t index) {
  const Place place = place_of(convolution, lesser(convolution.tiles.begin + index, convolution.tiles.end - 1));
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

  for_each_vector(convolution.channels, [&](int64_t channel, const auto& lanes) SPORELING_LAMBDA {
    Vector half[kSide][kSide];
    SPORELING_UNROLL
    for (int i = 0; i < kSide; ++i) {
      Vector row[kSide];
      SPORELING_UNROLL
      for (int j = 0; j < kSide; ++j) row[j] = lanes.load(pixels[i][j] + channel);
      transform_patch(row, half[i]);
    }
    float* patch = convolution.scratch + space.patch(index, channel);
    SPORELING_UNROLL
    for (int j = 0; j < kSide; ++j) {
      Vector column[kSide];
      transform_patch({half[0][j], half[1][j], half[2][j], half[3][j], half[4][j], half[5][j]}, column);
      SPORELING_UNROLL
      for (int i = 0; i < kSide; ++i) store(column[i], patch + (i * kSide + j) * kBlockDepth);
    }
  });
}

/// One row of the 6x6 planes, for the lead tiles, one vector of columns and one block of channels.
struct Lead {
  const float* filters;
  const float* next_filters;  ///< Each row of planes fetches a sixth of them.
  const float* patches;
  int64_t depth;
  float* sums;
  int64_t sum_plane;
  int64_t pitch;  ///< Of the sums, and of the transformed weights.
  bool resumes;
  float* weights;
};

template <int kRow>
SPORELING_INLINE Vector transform_column(const float* top) {
  const auto tap = [&](int y) SPORELING_LAMBDA { return load(top + y * 3 * kLanes); };
  [[maybe_unused]] const Vector q = splat(kQ);
  if constexpr (kRow == 0) return tap(0);
  if constexpr (kRow == 1) return hn::MulAdd(q, hn::MulAdd(q, tap(0), tap(1)), tap(2));
  if constexpr (kRow == 2) return hn::MulAdd(q, hn::MulSub(q, tap(0), tap(1)), tap(2));
  if constexpr (kRow == 3) return hn::MulAdd(q, hn::MulAdd(q, tap(2), tap(1)), tap(0));
  if constexpr (kRow == 4) return hn::MulAdd(q, hn::MulSub(q, tap(2), tap(1)), tap(0));
  return tap(2);
}

template <int kRow, bool kStoresWeights>
void multiply_lead(const Lead& lead) {
  Vector sums[kSide][kLeadTiles];
  const auto each_sum = [&](const auto& body) SPORELING_LAMBDA {
    float* plane = lead.sums;
    const int64_t pitch = lead.pitch;
    const int64_t sum_plane = lead.sum_plane;
    SPORELING_UNROLL
    for (int j = 0; j < kSide; ++j, plane += sum_plane) {
      SPORELING_UNROLL
      for (int t = 0; t < kLeadTiles; ++t) body(sums[j][t], plane + t * pitch);
    }
  };
  if (lead.resumes) {
    each_sum([](Vector& sum, const float* at) SPORELING_LAMBDA { sum = load(at); });
  } else {
    each_sum([](Vector& sum, const float*) SPORELING_LAMBDA { sum = zero(); });
  }

  const float* filter = lead.filters;
  const float* ahead = lead.next_filters;
  const float* patch = lead.patches;
  const float* const end = patch + lead.depth;
  float* weights = lead.weights;
  const int64_t pitch = lead.pitch;
  do {
    const auto accumulate = [&](int j, Vector weight) SPORELING_LAMBDA {
      if constexpr (kStoresWeights) store(weight, weights + j * kWeightPlane);
      SPORELING_UNROLL
      for (int t = 0; t < kLeadTiles; ++t) {
        sums[j][t] = hn::MulAdd(splat(patch[t * kPatchStep + j * kBlockDepth]), weight, sums[j][t]);
      }
    };
    const Vector left = transform_column<kRow>(filter);
    const Vector right = transform_column<kRow>(filter + 2 * kLanes);
    accumulate(0, left);
    accumulate(5, right);
    const Vector even_p = scaled_plus(kQ * kQ, left, right);
    const Vector even_q = scaled_plus(kQ * kQ, right, left);
    const Vector odd = transform_column<kRow>(filter + kLanes) * splat(kQ);
    accumulate(1, even_p + odd);
    accumulate(2, even_p - odd);
    accumulate(3, even_q + odd);
    accumulate(4, even_q - odd);

    constexpr int kLines = (9 * kLanes + kLineFloats - 1) / kLineFloats;
    SPORELING_UNROLL
    for (int line = kLines * kRow / kSide; line < kLines * (kRow + 1) / kSide; ++line) {
      __builtin_prefetch(ahead + line * kLineFloats, 0, 2);
    }
    filter += 9 * kLanes;
    ahead += 9 * kLanes;
    weights += pitch;
  } while (++patch != end);
  each_sum([](Vector& sum, float* at) SPORELING_LAMBDA { store(sum, at); });
}

using LeadFunction = void (*)(const Lead&);

template <bool kStoresWeights>
constexpr LeadFunction kLeads[kSide] = {multiply_lead<0, kStoresWeights>, multiply_lead<1, kStoresWeights>,
                                        multiply_lead<2, kStoresWeights>, multiply_lead<3, kStoresWeights>,
                                        multiply_lead<4, kStoresWeights>, multiply_lead<5, kStoresWeights>};

/// Fills the planes of sums for some columns, which are whole vectors.
void multiply_planes(const Winograd& convolution, const Workspace& space, int64_t first_column, int64_t pitch) {
  constexpr int64_t kNoOffset = 0;
  const int64_t channels = convolution.channels;
  float* const scratch = convolution.scratch;
  const LeadFunction* leads = space.has_only_leads() ? kLeads<false> : kLeads<true>;
  const int64_t lead_tiles = space.has_only_leads() ? space.rows : kLeadTiles;

  for (int64_t k = 0; k < channels; k += kBlockDepth) {
    const int64_t depth = lesser(kBlockDepth, channels - k);
    ConstRows filters = {convolution.weights + (first_column * channels + k * kLanes) * 9, channels * 9};
    int64_t to_next_block = k + depth < channels ? depth * 9 * kLanes : (pitch * channels - k * kLanes) * 9;
    if (const Narrow& narrow = convolution.narrow; narrow.bits != 0) {
      const Rows expanded = {scratch + space.size, depth * 9};
      for (int64_t column = 0; column < pitch; column += kLanes) {
        expand(narrow, convolution.weights + (first_column + column) * narrow.words(), {k * 9, (k + depth) * 9},
               {expanded[column], kLanes});
      }
      filters = {expanded.data, expanded.step};
      to_next_block = 0;
    }
    for (int row = 0; row < kSide; ++row) {
      const float* patches = scratch + space.patch(0, k) + row * kSide * kBlockDepth;
      float* sums = scratch + space.sums + row * kSide * space.sum_plane;
      for (int64_t column = 0; column < pitch; column += kLanes) {
        const float* block = filters[column];
        for (int64_t tile = 0; tile < lead_tiles; tile += kLeadTiles) {
          leads[row]({block, block + to_next_block, patches + tile * kPatchStep, depth, sums + tile * pitch + column,
                      space.sum_plane, pitch, k > 0, scratch + space.weights + column});
        }
      }
      if (space.has_only_leads()) continue;
      for (int j = 0; j < kSide; ++j) {
        multiply_strip({.a = {patches + kLeadTiles * kPatchStep + j * kBlockDepth, kPatchStep, depth, 1, &kNoOffset},
                        .b = scratch + space.weights + j * kWeightPlane,
                        .c = {sums + j * space.sum_plane + kLeadTiles * pitch, pitch},
                        .extent = {space.rows - kLeadTiles, pitch},
                        .resumes = k > 0,
                        .ahead = scratch + space.weights + (j + 1) * kWeightPlane,
                        .ahead_floats = 0});
      }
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

int64_t winograd_scratch(int64_t tiles, int64_t channels, bool is_narrow) {
  return Workspace(greater(tiles, 2 * kLeadTiles), channels).size + (is_narrow ? kBlockDepth * 9 * kWidestPanel : 0);
}

void winograd(const Winograd& convolution) {
  const Range tiles = convolution.tiles;
  const Workspace space(tiles.size(), convolution.channels);
  __builtin_memset(convolution.scratch, 0, convolution.channels * sizeof(float));
  for (int64_t i = 0; i < space.rows; ++i) transform_input(convolution, space, i);
  const Panels panels = {convolution.columns, kLanes, kPanelWidth};
  for (int64_t panel = 0; panel < panels.count(); ++panel) {
    const Range columns = panels.columns_of({panel, panel + 1});
    const int64_t pitch = panels.pitch(panel);
    multiply_planes(convolution, space, columns.begin, pitch);
    for (int64_t i = 0; i < tiles.size(); ++i) {
      const ConstRows planes = {convolution.scratch + space.sums + i * pitch, space.sum_plane};
      transform_output(convolution, planes, tiles.begin + i, columns);
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
