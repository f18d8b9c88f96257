#pragma once

#include <functional>
#include <vector>

#include "runtime/moves.h"

namespace sporeling::moves {

struct Family {
  std::function<TensorType(Random&)> first_input;
  std::vector<Move> moves;
  int64_t most_elements = 0;
  int64_t most_moves = 0;
};

/// Mostly a line of moves. Its outputs may be any values on the way too, even twice, or inputs or constants.
Graph random_graph(const Family& family, const Random& start);

extern const std::vector<Move> kImageMoves;
extern const std::vector<Move> kSequenceMoves;
extern const std::vector<Move> kExactMoves;  ///< For any type.

TensorType small_image(Random& random);
TensorType small_sequence(Random& random);
TensorType small_of_any_type(Random& random);

}  // namespace sporeling::moves
