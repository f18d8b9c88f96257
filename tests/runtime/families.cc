#include "runtime/families.h"

#include <utility>

namespace sporeling::moves {
namespace {

/// An empty batch stays where it is, since no window fits an empty axis.
Symbol transpose_image(Draft& draft, const Symbol& x) { return x.count() > 0 ? transpose(draft, x) : x; }

/// Layers that run depth-first at any size.
Symbol convolve_and_filter(Draft& draft, const Symbol& x) {
  Symbol y = convolve(draft, x);
  do {
    y = draft.random.one_in(3) ? pool(draft, y) : convolve_depthwise(draft, y);
  } while (draft.random.one_in(3));
  return y;
}

Symbol gate_and_convolve(Draft& draft, const Symbol& x) { return convolve(draft, squeeze_and_excite(draft, x)); }

Shape random_shape(Random& random, int64_t rank, std::initializer_list<int> extents) {
  Shape shape = Dims::filled(static_cast<int>(rank), 1);
  for (int64_t& extent : shape) extent = random.pick(extents);
  if (rank > 0 && random.one_in(20)) shape[random.below(rank)] = 0;
  return shape;
}

}  // namespace

Graph random_graph(const Family& family, const Random& start) {
  Sketch sketch(start);
  Random& random = sketch.random;
  Draft draft = {sketch, random, family.most_elements};
  const auto any_value = [&] { return draft.values[random.below(std::ssize(draft.values))]; };

  const TensorType type = family.first_input(random);
  Symbol last = draft.values.emplace_back(sketch.input(type.shape, type.dtype));
  std::vector<Symbol> outputs;
  for (int64_t left = random.between(1, family.most_moves); left > 0; --left) {
    const Symbol earlier = any_value();
    if (random.one_in(8) && earlier.count() > 0) outputs.push_back(std::exchange(last, earlier));
    last = draft.values.emplace_back(family.moves[random.below(std::ssize(family.moves))](draft, last));
  }
  outputs.push_back(last);
  while (random.one_in(4)) outputs.push_back(random.one_in(8) ? sketch.weights({2}) : any_value());
  return sketch.finish(outputs);
}

const std::vector<Move> kImageMoves = {convolve_and_filter,
                                       convolve_and_filter,
                                       convolve_and_filter,
                                       gate_and_convolve,
                                       convolve,
                                       convolve,
                                       convolve,
                                       convolve,
                                       convolve_depthwise,
                                       convolve_depthwise,
                                       pool,
                                       batch_norm,
                                       squeeze_and_excite,
                                       shuffle_channels,
                                       branch,
                                       branch,
                                       slice,
                                       concatenate,
                                       pad,
                                       resize,
                                       reduce,
                                       normalize,
                                       arithmetic,
                                       activate,
                                       transpose_image};

const std::vector<Move> kSequenceMoves = {multiply,   multiply, multiply, attend,      attend,    normalize, normalize,
                                          arithmetic, activate, reduce,   transpose,   transpose, reshape,   reshape,
                                          broadcast,  select,   slice,    concatenate, gather,    pad,       resize};

const std::vector<Move> kExactMoves = {transpose, slice,  concatenate,      concatenate,     pad, select, reshape,
                                       broadcast, gather, exact_arithmetic, exact_arithmetic};

TensorType small_image(Random& random) {
  Shape shape = {random.pick({1, 1, 1, 2, 3}), random.pick({1, 2, 3, 4, 12, 16, 17, 24, 40}), random.between(1, 13)};
  if (!random.one_in(6)) shape.push_back(random.between(1, 13));
  if (random.one_in(40)) shape = {shape[0], 4, 3, 4, 5};
  if (random.one_in(60)) shape[0] = 0;
  return TensorType{DType::kF32, shape};
}

TensorType small_sequence(Random& random) {
  return TensorType{DType::kF32,
                    random_shape(random, random.pick({0, 1, 2, 2, 3, 3, 3, 4, 4}), {1, 2, 3, 4, 6, 9, 17})};
}

TensorType small_of_any_type(Random& random) {
  using enum DType;
  const DType dtype = random.pick({kBool, kI8, kI16, kI32, kI64, kU8, kU16, kU32, kU64, kF16, kBF16, kF32, kF32, kF64});
  return TensorType{dtype, random_shape(random, random.between(0, 4), {1, 2, 3, 4, 6, 9})};
}

}  // namespace sporeling::moves
