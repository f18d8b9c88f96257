#include "ir/ops/products.h"

#include <cmath>

#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {
namespace {

ValueId matmul(Call& call) {
  const bool a_is_row = call.rank(call.input(0)) == 1;
  const bool b_is_column = call.rank(call.input(1)) == 1;
  const ValueId a = a_is_row ? call.unsqueeze(call.input(0), {0}) : call.input(0);
  const ValueId b = b_is_column ? call.unsqueeze(call.input(1), {1}) : call.input(1);
  const ValueId product = call.emit(MatMul{}, {a, b});
  Dims added;
  if (a_is_row) added.push_back(call.rank(product) - 2);
  if (b_is_column) added.push_back(call.rank(product) - 1);
  return call.squeeze(product, added);
}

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
    {"Gemm", 3, gemm, "alpha beta transA transB"},
    {"MatMul", 2, matmul},
};

}  // namespace

std::span<const Operator> product_operators() { return kOperators; }

}  // namespace sporeling::onnx
