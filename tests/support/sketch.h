#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/text.h"
#include "ir/builder.h"
#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"
#include "ir/ops/products.h"
#include "ir/ops/reductions.h"
#include "ir/ops/shapes.h"
#include "ir/ops/spatial.h"
#include "support/random.h"

// Graphs, written as formulas.

namespace sporeling {
// The writers have a `Sketch` too, and one program may link both.
inline namespace sketching {

/// Floats are uniform within `bound` of zero, signed integers in [-8, 8], unsigned ones in [0, 8], and bools in [0, 1].
inline Tensor random_tensor(const TensorType& type, Random& random, float bound = 1) {
  Tensor tensor(type);
  const int low = is_signed_integer(type.dtype) ? -8 : 0;
  const int high = is_integer(type.dtype) ? 8 : 1;
  const bool is_real = is_float(type.dtype);
  for (int64_t i = 0, count = tensor.count(); i < count; ++i) {
    store<double>(tensor, i, is_real ? random.real() * bound : static_cast<float>(random.between(low, high)));
  }
  return tensor;
}

inline std::vector<Tensor> random_inputs(const Graph& graph, Random& random, float bound = 1) {
  std::vector<Tensor> inputs;
  inputs.reserve(graph.inputs.size());
  for (const Port& input : graph.inputs) inputs.push_back(random_tensor(graph[input.value].type, random, bound));
  return inputs;
}

class Sketch;

struct Symbol {
  Sketch* sketch = nullptr;
  ValueId id = kNoValue;
  DType dtype = DType::kF32;
  Shape shape;

  int rank() const { return shape.rank(); }
  int64_t count() const { return element_count(shape); }
};

/// A Builder for which each primitive is a node of the file, named after the value that it gives.
class Sketch {
 public:
  explicit Sketch(const Random& start = Random(0)) : random(start) {}
  Sketch(const Sketch&) = delete;
  Sketch& operator=(const Sketch&) = delete;

  Symbol input(const Shape& shape, DType dtype = DType::kF32) {
    return wrap(builder_.input(concat("x", builder_.graph().inputs.size()), {dtype, shape}));
  }
  Symbol constant(const Tensor& tensor) { return wrap(builder_.constant(tensor)); }
  Symbol weights(const Shape& shape, float bound = 1) {
    return constant(random_tensor({DType::kF32, shape}, random, bound));
  }
  /// A constant with one element.
  Symbol number(double value, int rank = 0, DType dtype = DType::kF32) {
    const Tensor tensor({dtype, Dims::filled(rank, 1)});
    store(tensor, 0, value);
    return constant(tensor);
  }
  Symbol integers(const Dims& values) { return wrap(builder_.integers({values.begin(), values.end()})); }

  Symbol add(Op op, const std::vector<Symbol>& operands) {
    Origin origin = {.type = std::string(op.name())};
    std::vector<ValueId> ids;
    for (const Symbol& operand : operands) {
      ids.push_back(operand.id);
      origin.inputs.push_back({concat("v", operand.id), operand.id});
    }
    builder_.set_origin(static_cast<OriginId>(origins_.size()));
    const ValueId id = builder_.add(std::move(op), std::move(ids));
    builder_.set_origin(kNoOrigin);
    origin.name = concat("v", id);
    origin.outputs.push_back({origin.name, id});
    origins_.push_back(std::move(origin));
    return wrap(id);
  }
  void effect(const Symbol& value) { builder_.effect(value.id); }

  Graph finish(const std::vector<Symbol>& outputs) {
    for (const Symbol& value : outputs) builder_.output(concat("y", builder_.graph().outputs.size()), value.id);
    return std::move(builder_).finish(std::make_shared<const std::vector<Origin>>(std::move(origins_)));
  }

  Random random;

 private:
  Symbol wrap(ValueId id) { return {this, id, builder_.dtype(id), builder_[id].type.shape}; }

  Builder builder_;
  std::vector<Origin> origins_;
};

inline Symbol apply(Op op, const Symbol& x) { return x.sketch->add(std::move(op), {x}); }
inline Symbol unary(UnaryKind kind, const Symbol& x, float alpha = 0, float beta = 0) {
  return apply(Unary{{kind, alpha, beta}}, x);
}
inline Symbol relu(const Symbol& x) { return unary(UnaryKind::kClamp, x, 0, std::numeric_limits<float>::infinity()); }

inline Symbol binary(BinaryKind kind, const Symbol& a, const Symbol& b) { return a.sketch->add(Binary{kind}, {a, b}); }
inline Symbol binary(BinaryKind kind, const Symbol& a, double b) {
  return binary(kind, a, a.sketch->number(b, 0, a.dtype));
}
inline Symbol binary(BinaryKind kind, double a, const Symbol& b) {
  return binary(kind, b.sketch->number(a, 0, b.dtype), b);
}

template <typename A, typename B>
concept EitherIsValue = std::same_as<A, Symbol> || std::same_as<B, Symbol>;

template <typename A, EitherIsValue<A> B>
Symbol operator+(const A& a, const B& b) {
  return binary(BinaryKind::kAdd, a, b);
}
template <typename A, EitherIsValue<A> B>
Symbol operator-(const A& a, const B& b) {
  return binary(BinaryKind::kSub, a, b);
}
template <typename A, EitherIsValue<A> B>
Symbol operator*(const A& a, const B& b) {
  return binary(BinaryKind::kMul, a, b);
}
template <typename A, EitherIsValue<A> B>
Symbol operator/(const A& a, const B& b) {
  return binary(BinaryKind::kDiv, a, b);
}

inline Symbol where(const Symbol& condition, const Symbol& a, const Symbol& b) {
  return a.sketch->add(Select{}, {condition, a, b});
}
inline Symbol matmul(const Symbol& a, const Symbol& b) { return a.sketch->add(MatMul{}, {a, b}); }
inline Symbol mean(const Symbol& x, const Dims& axes) { return apply(Reduce{ReduceKind::kMean, axes}, x); }
inline Symbol softmax(const Symbol& x) { return apply(Softmax{x.rank() - 1}, x); }
inline Symbol transposed(const Symbol& x, const Dims& order) { return apply(Transpose{order}, x); }
inline Symbol reshaped(const Symbol& x, const Shape& shape) {
  return x.sketch->add(Reshape{}, {x, x.sketch->integers(shape)});
}
inline Symbol joined(int axis, const std::vector<Symbol>& parts) { return parts[0].sketch->add(Concat{axis}, parts); }
inline Symbol sliced(const Symbol& x, int axis, int64_t start, int64_t end, int64_t step = 1) {
  Sketch& sketch = *x.sketch;
  return sketch.add(Slice{{axis}}, {x, sketch.integers({start}), sketch.integers({end}), sketch.integers({step})});
}

/// The bound of uniform weights whose sums of `depth` products are as large as their inputs.
inline float weight_bound(int64_t depth) { return std::sqrt(3.0F / static_cast<float>(depth > 0 ? depth : 1)); }

/// A fully connected layer with a bias.
inline Symbol dense(const Symbol& x, int64_t columns) {
  const Symbol product = matmul(x, x.sketch->weights({x.shape.back(), columns}, weight_bound(x.shape.back())));
  return product + x.sketch->weights({columns});
}

/// A square convolution, padded by half its size, with a bias.
inline Symbol conv(const Symbol& x, int64_t channels, int64_t size, int64_t stride = 1, int64_t groups = 1) {
  const WindowAxis axis = {size, stride, 1, size / 2, size / 2};
  const int64_t depth = x.shape[1] / groups;
  const Symbol weights = x.sketch->weights({channels, depth, size, size}, weight_bound(depth * size * size));
  const Symbol product = x.sketch->add(Conv{{{axis, axis}}, groups}, {x, weights});
  return product + x.sketch->weights({channels, 1, 1});
}

}  // namespace sketching
}  // namespace sporeling
