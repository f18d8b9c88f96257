#pragma once

#include <span>
#include <string_view>

#include "base/tensor.h"

// The ways in which the converter shrinks quantized weights. Each fills `result`, and fails with `kInvalidModel` if the
// data are malformed or too few. A value of `bits` bits is stored with 2^(bits - 1) added.

namespace sporeling::ms {

/// The values follow each other, lowest bit first.
void unpack_values(std::string_view data, int bits, const Tensor& result);
/// A table of the distinct values, and each element's place in it.
void decode_indexed(std::string_view data, int bits, const Tensor& result);
/// The same for only some elements, with the gaps before them. The rest are their channel's zero point.
void decode_sparse(std::string_view data, int bits, std::span<const double> zero_points, const Tensor& result);
/// Finite-state entropy coding. The symbols stand for floats or integers, whichever the result holds.
void decode_entropy(std::string_view data, const Tensor& result);
/// The values and their codes as text, and then the codes of the elements' bytes.
void decode_huffman(std::string_view data, const Tensor& result);

}  // namespace sporeling::ms
