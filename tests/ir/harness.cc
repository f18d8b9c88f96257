#include "harness.h"

#include <cmath>
#include <cstdlib>
#include <new>
#include <numeric>

#include "ir/ops/products.h"
#include "ir/ops/resize.h"

namespace {

thread_local int64_t allocations = 0;

}  // namespace

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(std::max<size_t>(size, 1));
}

void* operator new(size_t size) {
  void* block = operator new(size, std::nothrow);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }

namespace sporeling {
namespace {

/// Hides the values that the shape rule has no right to read.
TensorType infer(const Op& op, const std::vector<Given>& operands) {
  std::vector<Operand> described;
  for (const Given& operand : operands) {
    const Constant* value = op.decides_shape(described.size()) ? operand.value.get() : nullptr;
    described.push_back({operand.type.dtype, operand.type.shape, value});
  }
  return op.infer(described);
}

bool matches(double actual, double expected, double tolerance) {
  if (!std::isfinite(expected)) return actual == expected || (std::isnan(actual) && std::isnan(expected));
  return std::abs(actual - expected) <= tolerance * std::abs(expected);
}

}  // namespace

Tensor floats(const Shape& shape, const Numbers& values) { return make_tensor(DType::kF32, shape, values); }

Tensor list_of(DType dtype, const Numbers& values) { return make_tensor(dtype, {std::ssize(values)}, values); }

Tensor integers(const Integers& values) { return Tensor::copy_of({DType::kI64, {std::ssize(values)}}, values.data()); }

Tensor counting(const Shape& shape, DType dtype) {
  Numbers values(element_count(shape));
  std::iota(values.begin(), values.end(), 0.0);
  return make_tensor(dtype, shape, values);
}

std::string inferred(const Op& op, const std::vector<Given>& operands) { return concat(infer(op, operands)); }

testing::AssertionResult refuses(const Op& op, const std::vector<Given>& operands, std::string_view cause,
                                 Fault fault) {
  return fails([&] { infer(op, operands); }, fault, cause);
}

Tensor run(const Op& op, const std::vector<Tensor>& operands) {
  Tensor result(infer(op, {operands.begin(), operands.end()}));
  std::fill_n(result.bytes(), byte_size(result.type()), std::byte{0x5a});  // Shows an element that is left unset.
  const int64_t before = allocations;
  op.evaluate(operands, result);
  const int64_t made = allocations - before;
  if (op.as<Attention>() == nullptr && op.as<Resize>() == nullptr) {
    EXPECT_EQ(made, 0) << op.name() << " allocates";
  }
  return result;
}

testing::AssertionResult is(const Tensor& tensor, std::string_view type, const Numbers& values) {
  const Numbers actual = values_of(tensor);
  const double tolerance = is_float(tensor.dtype()) ? 1e-6 : 0;
  const auto match = [&](double a, double b) { return matches(a, b, tolerance); };
  if (concat(tensor.type()) == type && std::equal(actual.begin(), actual.end(), values.begin(), values.end(), match)) {
    return testing::AssertionSuccess();
  }
  std::string text = concat("it is ", tensor.type());
  for (double value : actual) text += concat(" ", value);
  return testing::AssertionFailure() << text;
}

}  // namespace sporeling
