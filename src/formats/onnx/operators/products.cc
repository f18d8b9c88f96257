#include "ir/ops/products.h"

#include <cmath>

#include "formats/onnx/operator_table.h"
#include "ir/ops/numerics.h"

namespace sporeling::onnx {
namespace {

ValueId matmul(Call& call) { return call.product(call.input(0), call.input(1)); }

ValueId determinant(Call& call) { return call.emit(Determinant{}, {call.input(0)}); }

ValueId gemm(Call& call) {
  const Attributes& attributes = call.attributes();
  require(call.rank(call.input(0)) == 2 && call.rank(call.input(1)) == 2, "it takes matrices, not ",
          call.builder().type(call.input(0)), " and ", call.builder().type(call.input(1)));
  const float alpha = attributes.real("alpha", 1);
  const float beta = attributes.real("beta", 1);
  require_support(is_float(call.dtype(call.input(0))) || (alpha == std::trunc(alpha) && beta == std::trunc(beta)),
                  "fractional factors of integers are not supported");
  const ValueId a = attributes.flag("transA") ? call.transpose(call.input(0), {1, 0}) : call.input(0);
  const ValueId product = call.scaled(call.emit(MatMul{attributes.flag("transB")}, {a, call.input(1)}), alpha);
  if (!call.has_input(2) || beta == 0) return product;
  require(call.rank(call.input(2)) <= 2, "its addend has ", call.rank(call.input(2)), " axes");
  return call.add(product, call.scaled(call.input(2), beta));
}

constexpr Operator kOperators[] = {
    {"Det", 1, determinant},
    {"Gemm", 3, gemm, "alpha beta transA transB"},
    {"MatMul", 2, matmul},
};

}  // namespace

std::span<const Operator> product_operators() { return kOperators; }

}  // namespace sporeling::onnx
