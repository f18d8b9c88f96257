#include "formats/onnx/write/encode.h"

#include <protozero/pbf_writer.hpp>

#include <algorithm>

#include "formats/onnx/tensors.h"
#include "formats/onnx/write/weights.h"
#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/quantized_constant.h"

namespace sporeling::onnx {
namespace {

using protozero::pbf_writer;

/// The attributes that are written, as a layout. The kind `g` is a graph.
constexpr std::string_view kAttributes =
    "allowzero:l alpha:f antialias:l approximate:s auto_pad:s axes:L axis:l batch_dims:l beta:f block_size:l body:g "
    "ceil_mode:l "
    "coordinate_transformation_mode:s count_include_pad:l cubic_coeff_a:f dilations:L direction:s else_branch:g "
    "epsilon:f exclude_outside:l exclusive:l fmod:l group:l hidden_size:l keep_aspect_ratio_policy:s kernel_shape:L "
    "largest:l linear_before_reset:l mode:s nearest_mode:s output_padding:L pads:L perm:L reduction:s reverse:l "
    "select_last_index:l strides:L then_branch:g to:l transB:l";

class Encoder {
 public:
  Encoder(const Sketch& sketch, bool halves_weights) : sketch_(sketch), halves_weights_(halves_weights) {}

  void write_graph(pbf_writer graph, size_t index) const {
    enum { kName = 2, kInput = 11, kOutput };
    const Sketch::Body& body = sketch_.bodies[index];
    graph.add_string(kName, index == 0 ? "main" : concat("body_", index));
    for (size_t i = 0; i < sketch_.values.size() && index == 0; ++i) {
      if (sketch_.values[i].is_used && sketch_.values[i].constant) write_constant(graph, sketch_.values[i]);
    }
    for (const Sketch::Node& node : body.nodes) write_node(pbf_writer(graph, kNode), node);
    for (const Sketch::Id input : body.inputs) write_port(pbf_writer(graph, kInput), sketch_.values[input]);
    for (const Sketch::Id output : body.outputs) write_port(pbf_writer(graph, kOutput), sketch_.values[output]);
  }

 private:
  enum GraphField { kNode = 1, kInitializer = 5 };
  enum NodeField { kNodeInput = 1, kNodeOutput, kNodeName, kNodeType, kAttribute };
  enum AttributeField { kAttributeName = 1, kFloat, kInteger, kText, kGraph = 6, kIntegers = 8, kKind = 20 };
  enum AttributeKind { kFloatKind = 1, kIntegerKind, kTextKind, kGraphKind = 5, kIntegersKind = 7 };

  void write_constant(pbf_writer& graph, const Sketch::Value& value) const {
    if (const std::optional<QuantizedWeights> weights = quantized_weights(*value.constant))
      return write_quantized(graph, value, *weights);
    const Tensor tensor = value.constant->tensor();
    if (!halves_weights_ || !Sketch::suits_halving(tensor))
      return write_tensor(pbf_writer(graph, kInitializer), value.name, tensor);
    const std::string stored = concat(value.name, "::float16");
    write_tensor(pbf_writer(graph, kInitializer), stored, result_of(Cast{DType::kF16}, {&tensor, 1}));
    pbf_writer node(graph, kNode);
    node.add_string(kNodeInput, stored);
    node.add_string(kNodeOutput, value.name);
    node.add_string(kNodeType, "Cast");
    write_attribute(node, {"to", 'l'}, {{"to", {static_cast<double>(type_code(DType::kF32))}}});
  }

  void write_quantized(pbf_writer& graph, const Sketch::Value& value, const QuantizedWeights& weights) const {
    const std::array<std::pair<std::string, Tensor>, 3> parts = {
        {{concat(value.name, "::q"), ordered_elements(value.type.shape, *value.constant->quantized())},
         {concat(value.name, "::scale"), weights.scales},
         {concat(value.name, "::zero"), weights.zero_points}}};
    const auto given = std::span(parts).first(weights.zero_points.dtype() == DType::kI32 ? 2 : 3);
    for (const auto& [name, tensor] : given) write_tensor(pbf_writer(graph, kInitializer), name, tensor);
    pbf_writer node(graph, kNode);
    for (const auto& part : given) node.add_string(kNodeInput, part.first);
    node.add_string(kNodeOutput, value.name);
    node.add_string(kNodeType, "DequantizeLinear");
    for (const Options::Field& field : fields_) write_attribute(node, field, weights.options);
  }

  static void write_tensor(pbf_writer message, const std::string& name, const Tensor& tensor) {
    enum { kExtent = 1, kType, kString = 6, kName = 8, kRawData };
    for (const int64_t extent : tensor.shape()) message.add_int64(kExtent, extent);
    message.add_int32(kType, type_code(tensor.dtype()));
    message.add_string(kName, name);
    if (bits_of(tensor.dtype()) == 4) return message.add_bytes(kRawData, pack_bits(tensor, 4));
    if (tensor.dtype() != DType::kString)
      return message.add_bytes(kRawData, reinterpret_cast<const char*>(tensor.bytes()), byte_size(tensor.type()));
    for (int64_t i = 0; i < tensor.count(); ++i) message.add_string(kString, std::string(tensor.string_at(i)));
  }

  /// An empty message must be given as bytes, since the writer would drop it.
  static void write_port(pbf_writer port, const Sketch::Value& value) {
    enum { kName = 1, kType = 2, kTensorType = 1, kElementType = 1, kShape = 2, kAxis = 1, kExtent = 1 };
    port.add_string(kName, value.name);
    pbf_writer type(port, kType);
    pbf_writer tensor(type, kTensorType);
    tensor.add_int32(kElementType, type_code(value.type.dtype));
    if (value.type.form != Form::kTensor) return;
    std::string shape;
    for (const int64_t extent : value.type.shape) {
      std::string axis;
      if (extent != kDynamic) pbf_writer(axis).add_int64(kExtent, extent);
      pbf_writer(shape).add_message(kAxis, axis);
    }
    tensor.add_message(kShape, shape);
  }

  void write_node(pbf_writer message, const Sketch::Node& node) const {
    for (const Sketch::Id input : node.inputs)
      message.add_string(kNodeInput, input != Sketch::kNone ? sketch_.values[input].name : "");
    for (const Sketch::Id output : node.outputs) message.add_string(kNodeOutput, sketch_.values[output].name);
    message.add_string(kNodeName, node.name);
    message.add_string(kNodeType, std::string(node.type));
    for (const Options::Field& field : fields_) write_attribute(message, field, node.options);
  }

  void write_attribute(pbf_writer& node, const Options::Field& field, const Options& options) const {
    if (field.kind == 's' ? options.text(field.name).empty() : !options.has(field.name)) return;
    pbf_writer attribute(node, kAttribute);
    attribute.add_string(kAttributeName, std::string(field.name));
    switch (field.kind) {
      case 'f':
        attribute.add_float(kFloat, static_cast<float>(options.real(field.name)));
        return attribute.add_enum(kKind, kFloatKind);
      case 'l':
        attribute.add_int64(kInteger, options.integer(field.name));
        return attribute.add_enum(kKind, kIntegerKind);
      case 's':
        attribute.add_string(kText, std::string(options.text(field.name)));
        return attribute.add_enum(kKind, kTextKind);
      case 'g':
        write_graph(pbf_writer(attribute, kGraph), options.integer(field.name));
        return attribute.add_enum(kKind, kGraphKind);
      default:
        for (const double each : options.list(field.name)) attribute.add_int64(kIntegers, static_cast<int64_t>(each));
        return attribute.add_enum(kKind, kIntegersKind);
    }
  }

  const Sketch& sketch_;
  bool halves_weights_;
  std::vector<Options::Field> fields_ = Options::fields_of(kAttributes);
};

}  // namespace

int type_code(DType dtype) {
  for (const int code : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 17, 18, 19, 20, 21, 22}) {
    if (to_dtype(code) == dtype) return code;
  }
  fail(Fault::kUnsupported, "the element type ", dtype, " cannot be written as ONNX");
}

std::string encode(const Sketch& sketch, bool halves_weights) {
  enum { kIrVersion = 1, kProducer, kGraph = 7, kOpset, kOpsetVersion = 2 };
  std::string bytes;
  bytes.reserve(sketch.size_bound(halves_weights));
  pbf_writer model(bytes);
  const bool is_later = std::ranges::any_of(sketch.values, [](const Sketch::Value& value) {
    const auto weights = value.is_used && value.constant ? quantized_weights(*value.constant) : std::nullopt;
    return (weights && weights->needs_later_opset) || (value.is_used && bits_of(value.type.dtype) == 4);
  });
  model.add_int64(kIrVersion, is_later ? 10 : 9);
  model.add_string(kProducer, "Sporeling");
  pbf_writer(model, kOpset).add_int64(kOpsetVersion, kWrittenOpset + (is_later ? 1 : 0));
  Encoder(sketch, halves_weights).write_graph(pbf_writer(model, kGraph), 0);
  return bytes;
}

}  // namespace sporeling::onnx
