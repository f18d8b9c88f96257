#pragma once

#include "formats/writing/emitter.h"
#include "ir/ops/control.h"

namespace sporeling::onnx {

/// Turns primitives into ONNX's operators.
class OnnxEmitter : public Emitter {
 public:
  OnnxEmitter(const Graph& graph, Sketch& sketch) : Emitter(graph, sketch) {}

 private:
  void emit_node(ValueId value) override;
  Id exact(ValueId value) override;
  Id copy(Id id) override { return emit("Identity", {id}); }

  std::vector<Id> operands_of(ValueId value);
  Id cast(Id id, DType to);
  Id integers(std::span<const int64_t> values) { return list(DType::kI64, values); }
  static Options with_text(std::string_view name, std::string_view text, Options options = {});

  // In primitives.cc. Each gives `kNone` for a node of another kind.
  Id unary(Id x, const UnaryFunction& function);
  Id binary(Id a, Id b, BinaryKind kind);
  Id quantization(ValueId value, std::vector<Id> in);
  Id movement(ValueId value, std::vector<Id> in);
  Id indexing(ValueId value, std::vector<Id> in);
  Id reduction(ValueId value, std::vector<Id> in);
  void branch(ValueId value, const If& choice);
  void loop(ValueId value, const Loop& loop);
  size_t add_body(const Graph& body, std::span<const TensorType> own_inputs, std::span<const Id> captured);

  // In layers.cc. They may move `value` on, past what they take in.
  Id layer(ValueId& value);
  Id convolution(ValueId& value);
  Id transposed_convolution(ValueId& value);
  Id product(ValueId& value);
  Id normalization(ValueId& value);
  Id resize(ValueId value);
  Id recurrence(ValueId value);
};

}  // namespace sporeling::onnx
