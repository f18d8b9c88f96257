#include <algorithm>
#include <numeric>

#include "ir/composer.h"
#include "ir/ops/gather.h"
#include "ir/ops/movement.h"
#include "ir/ops/quantization.h"
#include "ir/ops/shapes.h"
#include "ir/ops/spatial.h"
#include "passes/rules.h"
#include "passes/tabulate.h"
#include "passes/term.h"

// A signed byte becomes an unsigned one, and back, by a flip of its top bit, which is a table like any other. Flips and
// each Dequantize move on through whatever only moves elements, and each Quantize moves back, until they meet a kernel
// or each other.

namespace sporeling {
namespace {

constexpr uint8_t kTopBit = 0x80;

/// Whether each entry is its own place, with these bits flipped.
bool only_flips(const Tensor& table, uint8_t bits) {
  int place = 0;
  return std::ranges::all_of(table.elements<uint8_t>(), [&](uint8_t entry) { return entry == (place++ ^ bits); });
}

class Settler {
 public:
  explicit Settler(Builder& builder) : builder_(builder), c_(builder) {}

  /// A value that equals the newest, or that one itself.
  ValueId settled(ValueId value) {
    const Node node = builder_[value];
    if (!node.op || ++depth_ > kMaxDepth) return value;
    ValueId equal = is_byte(node.type.dtype) ? as_table(value) : kNoValue;
    if (equal == kNoValue) {
      equal = node.op.as<Quantize>() != nullptr     ? quantized(node)
              : node.op.as<Dequantize>() != nullptr ? dequantized(node)
                                                    : moved(node);
    }
    --depth_;
    return equal != kNoValue ? equal : value;
  }

 private:
  static constexpr int kMaxDepth = 32;

  ValueId emit(Op op, std::vector<ValueId> operands) {
    return settled(builder_.add(std::move(op), std::move(operands)));
  }
  Term term(ValueId value) const { return {builder_.graph(), value}; }

  ValueId flipped(ValueId x) {
    if (is_signed_again(x)) return builder_[x].operands[0];
    const Tensor table = every_byte(c_.dtype(x) == DType::kI8 ? DType::kU8 : DType::kI8);
    for (uint8_t& entry : table.elements<uint8_t>()) entry ^= kTopBit;
    return emit(LookUp{}, {x, builder_.constant(table)});
  }

  bool is_signed_again(ValueId x) const {
    return term(x).as<LookUp>() != nullptr && c_.dtype(x) == DType::kI8 &&
           c_.dtype(builder_[x].operands[0]) == DType::kU8 &&
           only_flips(term(x).operand(1).node().value->tensor(), kTopBit);
  }

  bool is_uniform(const Node& node) const { return has_one_scale(builder_.graph(), node); }

  ValueId as_table(ValueId value) {
    const std::optional<Tabulation> found = tabulate(builder_.graph(), value);
    if (!found) return kNoValue;
    if (c_.dtype(found->source) == c_.dtype(value) && only_flips(found->table, 0)) return found->source;
    const Tensor& table = found->table;
    const ValueId source = found->source;
    if (table.dtype() == DType::kU8 || only_flips(table, kTopBit))
      return builder_.add(LookUp{}, {source, builder_.constant(table)});
    // A signed result is an unsigned one that is then flipped, so that the flip can move on.
    const Tensor unsigned_table = Tensor::copy_of({DType::kU8, {256}}, table.bytes());
    const Tensor flip = every_byte(DType::kI8);
    for (const Tensor& each : {unsigned_table, flip}) {
      for (uint8_t& entry : each.elements<uint8_t>()) entry ^= kTopBit;
    }
    return builder_.add(LookUp{},
                        {builder_.add(LookUp{}, {source, builder_.constant(unsigned_table)}), builder_.constant(flip)});
  }

  ValueId quantized(const Node& node) {
    if (!is_byte(node.type.dtype) || !is_uniform(node)) return kNoValue;
    const ValueId scale = c_.as_scalar(node.operands[1]);
    const ValueId zero_point = c_.as_scalar(node.operands[2]);
    if (node.type.dtype == DType::kI8) return flipped(emit(node.op, {node.operands[0], scale, flipped(zero_point)}));
    Node before = builder_[node.operands[0]];
    const bool joins = before.op.as<Concat>() != nullptr;
    if (!joins && before.op.as<Transpose>() == nullptr && !only_relabels(before.op)) return kNoValue;
    for (ValueId& x : std::span(before.operands).first(joins ? before.operands.size() : 1))
      x = emit(node.op, {x, scale, zero_point});
    return emit(before.op, before.operands);
  }

  ValueId dequantized(const Node& node) {
    const ValueId x = node.operands[0];
    const ValueId zero_point = node.operands[2];
    if (c_.dtype(x) != DType::kI8 || !is_uniform(node) || !is_integer(c_.dtype(zero_point))) return kNoValue;
    return builder_.add(node.op,
                        {flipped(x), node.operands[1],
                         c_.dtype(zero_point) == DType::kI8 ? flipped(zero_point)
                                                            : c_.shifted(c_.cast(zero_point, DType::kI64), kTopBit)});
  }

  /// The positions of the operands whose elements a node moves or chooses among, in order, and does nothing else with.
  static std::vector<size_t> moved_operands(const Node& node) {
    const Op& op = node.op;
    if (op.as<Concat>() != nullptr) {
      std::vector<size_t> all(node.operands.size());
      std::iota(all.begin(), all.end(), 0);
      return all;
    }
    if (op.as<Pad>() != nullptr) return {0, 2};
    const auto* pool = op.as<Pool>();
    const auto has_inside = [](const WindowAxis& axis) {
      return axis.dilation == 1 && std::max(axis.pad_begin, axis.pad_end) < axis.size;
    };
    const bool moves =
        only_relabels(op) || op.as<Transpose>() != nullptr || op.as<Slice>() != nullptr || op.as<Gather>() != nullptr ||
        (pool != nullptr && pool->kind == Pool::Kind::kMax && std::ranges::all_of(pool->window.axes, has_inside));
    return moves ? std::vector<size_t>{0} : std::vector<size_t>();
  }

  /// The bytes that `x` stands for under the constant scale and zero point of `model`, if it has such.
  ValueId bytes_like(ValueId x, const Node& model) const {
    const auto number = [&](const Node& node, int operand) { return term(node.operands[operand]).number(); };
    const Node& node = builder_[x];
    if (term(x).number() == 0) return c_.unsqueeze(c_.as_scalar(model.operands[2]), Dims::iota(c_.rank(x)));
    const bool is_alike = node.op.as<Dequantize>() != nullptr && c_.dtype(node.operands[0]) == DType::kU8 &&
                          is_uniform(node) && number(node, 1) > 0 && number(node, 1) == number(model, 1) &&
                          c_.dtype(node.operands[2]) == DType::kU8 && number(node, 2) &&
                          number(node, 2) == number(model, 2);
    return is_alike ? node.operands[0] : kNoValue;
  }

  ValueId moved(Node node) {
    if (node.operands.empty()) return kNoValue;
    const Node first = builder_[node.operands[0]];
    const bool is_real = first.op.as<Dequantize>() != nullptr;
    if (node.op.as<ShapeOf>() != nullptr) {
      const bool keeps_shape = first.op.as<LookUp>() != nullptr || (is_real && is_uniform(first));
      return keeps_shape ? emit(node.op, {first.operands[0]}) : kNoValue;
    }
    const auto* transpose = node.op.as<Transpose>();
    if (transpose != nullptr && first.op.as<Transpose>() != nullptr)
      return c_.transpose(first.operands[0], first.op.as<Transpose>()->order.permuted(transpose->order));

    const std::vector<size_t> positions = moved_operands(node);
    if (std::ranges::any_of(positions, [&](size_t i) { return is_signed_again(node.operands[i]); })) {
      for (const size_t i : positions) node.operands[i] = flipped(node.operands[i]);
      return flipped(emit(node.op, node.operands));
    }
    if (!is_real || positions.empty()) return kNoValue;
    for (const size_t i : positions) {
      if ((node.operands[i] = bytes_like(node.operands[i], first)) == kNoValue) return kNoValue;
    }
    return builder_.add(
        Dequantize{}, {emit(node.op, node.operands), c_.as_scalar(first.operands[1]), c_.as_scalar(first.operands[2])});
  }

  Builder& builder_;
  Composer c_;
  int depth_ = 0;
};

}  // namespace

ValueId settle_bytes(Builder& builder, ValueId value) {
  const ValueId equal = Settler(builder).settled(value);
  return equal != value ? equal : kNoValue;
}

}  // namespace sporeling
