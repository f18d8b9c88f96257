
#include "formats/tflite/operator_table.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/numerics.h"

namespace sporeling::tflite {
namespace {

// A complex number is a uint64 with its real part's bits below its imaginary part's, so other operators can move it.

ValueId part_of(const Call& call, int index) {
  require(call.input_info(0).is_complex, "its input must be complex");
  const ValueId x = call.input(0);
  return call.emit(Reinterpret{DType::kF32},
                   {call.cast(call.binary(BinaryKind::kShiftRight, x, call.scalar_like(x, 32 * index)), DType::kU32)});
}

ValueId real_part(Call& call) { return part_of(call, 0); }
ValueId imaginary_part(Call& call) { return part_of(call, 1); }

ValueId magnitude(Call& call) {
  const auto squared = [&](ValueId x) { return call.mul(x, x); };
  return call.unary(UnaryKind::kSqrt, call.add(squared(part_of(call, 0)), squared(part_of(call, 1))));
}

ValueId real_transform(Call& call) {
  const int rank = call.rank(call.input(0));
  const int rows = checked_axis(-2, rank);
  const ValueId width = call.pick(call.indices(1), Dims{1});
  const ValueId x = call.fitted(call.fitted(call.input(0), rows, call.pick(call.indices(1), Dims{0})), rows + 1, width);
  const ValueId across = call.emit(Fourier{}, {call.fitted(call.unsqueeze(x, {rank}), rank, call.integers({2}))});
  const ValueId half =
      call.slice_between(across, rows + 1, call.integers({0}), call.shifted(call.div(width, call.integer(2)), 1));
  const ValueId y = call.move_axis(call.emit(Fourier{}, {call.move_axis(half, rows, rows + 1)}), rows + 1, rows);
  const ValueId bits = call.cast(call.emit(Reinterpret{DType::kU32}, {y}), DType::kU64);
  return call.add(call.at(bits, rank, 0), call.scaled(call.at(bits, rank, 1), 0x1p32));
}

constexpr Operator kOperators[] = {
    {135, "COMPLEX_ABS", magnitude, 0, "", Trait::kTakesComplex},
    {133, "IMAG", imaginary_part, 0, "", Trait::kTakesComplex},
    {134, "REAL", real_part, 0, "", Trait::kTakesComplex},
    {131, "RFFT2D", real_transform, 0, "", Trait::kTakesComplex},
};

}  // namespace

std::span<const Operator> signal_operators() { return kOperators; }

}  // namespace sporeling::tflite
