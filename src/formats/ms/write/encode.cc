#include "formats/ms/write/encode.h"

// As in flat_table.cc.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <set>

#include "base/integers.h"
#include "base/packed_strings.h"
#include "formats/ms/fields.h"
#include "formats/ms/operator_table.h"
#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/quantized_constant.h"

namespace sporeling::ms {
namespace {

using Offset = flatbuffers::Offset<void>;

constexpr int kListTypeId = 17;
constexpr int kFromOnnx = 2;

class Encoder {
 public:
  Encoder(const Sketch& sketch, bool halves_weights)
      : sketch_(sketch),
        halves_weights_(halves_weights),
        builder_(sketch.size_bound(halves_weights)),
        places_(sketch.values.size()) {}

  std::string encode() {
    std::vector<Offset> tensors;
    for (size_t id = 0; id < sketch_.values.size(); ++id) {
      places_[id] = tensors.size();
      if (sketch_.values[id].is_used) tensors.push_back(tensor(sketch_.values[id]));
    }
    std::vector<Offset> nodes;
    std::vector<Offset> subgraphs;
    for (const Sketch::Body& body : sketch_.bodies) subgraphs.push_back(subgraph(body, subgraphs.size(), nodes));
    builder_.Finish(table({{ModelField::kName, text("main")},
                           {ModelField::kVersion,
                            text(concat("MindSpore Lite ", kWrittenRelease / 100, ".", kWrittenRelease % 100, ".0"))},
                           {ModelField::kInputs, indices(sketch_.bodies[0].inputs)},
                           {ModelField::kOutputs, indices(sketch_.bodies[0].outputs)},
                           {ModelField::kNodes, vector(nodes)},
                           {ModelField::kTensors, vector(tensors)},
                           {ModelField::kSubgraphs, vector(subgraphs)}},
                          [&] { put<int32_t>(ModelField::kFramework, kFromOnnx); }),
                    "MSL2");
    return bytes();
  }

  std::string encode(const Sketch::Node& node) {
    builder_.Finish(primitive(node));
    return bytes();
  }

 private:
  std::string bytes() const { return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()}; }

  template <typename T>
  void put(int field, T value) {
    builder_.AddElement(flatbuffers::FieldIndexToOffset(field), value);
  }

  /// `scalars` puts the other fields.
  Offset table(const std::vector<std::pair<int, Offset>>& parts, const std::function<void()>& scalars = nullptr) {
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (const auto& [field, offset] : parts) builder_.AddOffset(flatbuffers::FieldIndexToOffset(field), offset);
    if (scalars) scalars();
    return builder_.EndTable(start);
  }

  Offset text(std::string_view letters) { return builder_.CreateString(letters.data(), letters.size()).Union(); }

  template <typename T>
  Offset vector(const std::vector<T>& values) {
    return builder_.CreateVector(values).Union();
  }

  template <typename Ids>
  Offset indices(const Ids& ids) {
    std::vector<uint32_t> places;
    places.reserve(ids.size());
    for (const Sketch::Id id : ids) places.push_back(places_[id]);
    return vector(places);
  }

  Offset elements(std::string_view bytes) {
    builder_.ForceVectorAlignment(bytes.size(), 1, 16);
    return builder_.CreateVector(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()).Union();
  }

  Offset elements(const Tensor& tensor) {
    if (tensor.dtype() != DType::kString)
      return elements(std::string_view{reinterpret_cast<const char*>(tensor.bytes()), byte_size(tensor.type())});
    std::vector<std::string> strings(tensor.count());
    for (int64_t i = 0; i < tensor.count(); ++i) strings[i] = tensor.string_at(i);
    return elements(pack_strings(strings));
  }

  Offset scales(const PortNote& note, int bits) {
    std::vector<Offset> entries(note.scales.size());
    for (size_t i = 0; i < entries.size(); ++i) {
      entries[i] = table({}, [&] {
        put<double>(QuantizationField::kScale, note.scales[i]);
        if (note.zero_points[i] != 0) put(QuantizationField::kZeroPoint, static_cast<int32_t>(note.zero_points[i]));
        if (bits != 8) put<int32_t>(QuantizationField::kBits, bits);
        put<uint8_t>(QuantizationField::kIsSet, 1);
      });
    }
    return vector(entries);
  }

  Offset tensor(const Sketch::Value& value) {
    DType dtype = value.type.dtype;
    std::vector<std::pair<int, Offset>> parts = {{TensorField::kName, text(value.name)}};
    PortNote note = value.note;
    int bits = 8;
    if (value.stays_quantized) {
      const QuantizedForm& form = *value.constant->quantized();
      bits = form.bits;
      dtype = bits <= 8 ? DType::kI8 : DType::kI16;
      // The format's integers have a sign.
      const int64_t shift = is_signed_integer(form.zero_points.dtype()) ? 0 : -(int64_t{1} << (bits - 1));
      std::string packed =
          pack_bits(ordered_elements(value.type.shape, form), bits, shift + (bits % 8 != 0 ? 1 << (bits - 1) : 0));
      packed.resize(round_up(std::ssize(packed), static_cast<int64_t>(size_of(dtype))));
      parts.emplace_back(TensorField::kData, elements(packed));
      note.scales.assign(form.scales.elements<float>().begin(), form.scales.elements<float>().end());
      note.zero_points = load_all<int64_t>(form.zero_points);
      for (int64_t& each : note.zero_points) each += shift;
    } else if (value.constant) {
      Tensor stored = value.constant->tensor();
      if (halves_weights_ && Sketch::suits_halving(stored)) stored = result_of(Cast{dtype = DType::kF16}, {&stored, 1});
      parts.emplace_back(TensorField::kData, elements(stored));
    }
    // A list describes its items: their type, no known extents, and an unknown count.
    if (value.type.form == Form::kList)
      parts.emplace_back(TensorField::kData,
                         elements(Tensor::copy_of({DType::kI32, {3}}, std::array{type_id(dtype), 0, -1}.data())));
    const Shape& shape = value.type.shape;
    require_support(std::ranges::all_of(shape, [](int64_t extent) { return extent <= INT32_MAX; }), "a ", value.type,
                    " tensor is too large for .ms");
    if (value.type.form == Form::kTensor)
      parts.emplace_back(TensorField::kShape, vector(std::vector<int32_t>(shape.begin(), shape.end())));
    if (!note.scales.empty()) parts.emplace_back(TensorField::kQuantization, scales(note, bits));
    return table(parts, [&] {
      put<int32_t>(TensorField::kRole, value.constant ? 0 : kComputedRole);
      put<int32_t>(TensorField::kType, value.type.form == Form::kList ? kListTypeId : type_id(dtype));
      put<int32_t>(TensorField::kFormat, value.note.has_channels_last.value_or(true) ? kFormatNhwc : kFormatNchw);
    });
  }

  Offset options_table(const Options& options, std::string_view layout) {
    const std::vector<Options::Field> fields = Options::fields_of(layout);
    std::vector<std::pair<int, Offset>> parts;
    for (int i = 0; i < std::ssize(fields); ++i) {
      const std::vector<double>& values = options.list(fields[i].name);
      if (fields[i].kind == 'L' && !values.empty())
        parts.emplace_back(i, vector(std::vector<int64_t>(values.begin(), values.end())));
      if (fields[i].kind == 'I' && !values.empty())
        parts.emplace_back(i, vector(std::vector<int32_t>(values.begin(), values.end())));
      if (const std::string value(options.text(fields[i].name)); fields[i].kind == 's' && !value.empty())
        parts.emplace_back(i, text(value));
    }
    return table(parts, [&] {
      for (int i = 0; i < std::ssize(fields); ++i) {
        const std::string_view name = fields[i].name;
        switch (options.has(name) ? fields[i].kind : '-') {
          case 'b': put(i, static_cast<uint8_t>(options.integer(name))); break;
          case 'i': put(i, static_cast<int32_t>(options.integer(name))); break;
          case 'l': put(i, options.integer(name)); break;
          case 'f': put(i, static_cast<float>(options.real(name))); break;
          default: break;
        }
      }
    });
  }

  Offset primitive(const Sketch::Node& node) {
    const auto tag = static_cast<uint8_t>(std::ranges::find(schema_names(), node.type) - schema_names().begin() + 1);
    return table({{PrimitiveField::kOptions, options_table(node.options, find_operator(node.type)->layout)}},
                 [&] { put(PrimitiveField::kTag, tag); });
  }

  /// A value of QuantType.
  int quantization_of(const Sketch::Node& node) const {
    enum { kNone, kOfWeights = 4, kOfAll, kDynamic };
    if (node.type == "QuantDTypeCast") return kOfAll;
    if (std::ranges::none_of(node.inputs, [&](Sketch::Id id) { return sketch_.values[id].stays_quantized; }))
      return kNone;
    return sketch_.values[node.inputs[0]].type.dtype == DType::kI8 ? kDynamic : kOfWeights;
  }

  Offset node(const Sketch::Node& node) {
    return table({{NodeField::kName, text(node.name)},
                  {NodeField::kPrimitive, primitive(node)},
                  {NodeField::kInputs, indices(node.inputs)},
                  {NodeField::kOutputs, indices(node.outputs)}},
                 [&] {
                   if (const int kind = quantization_of(node)) put<int32_t>(NodeField::kQuantization, kind);
                 });
  }

  Offset subgraph(const Sketch::Body& body, size_t index, std::vector<Offset>& nodes) {
    std::vector<uint32_t> own_nodes;
    std::set<Sketch::Id> tensors(body.inputs.begin(), body.inputs.end());
    for (const Sketch::Node& each : body.nodes) {
      own_nodes.push_back(nodes.size());
      nodes.push_back(node(each));
      tensors.insert(each.inputs.begin(), each.inputs.end());
      tensors.insert(each.outputs.begin(), each.outputs.end());
    }
    return table({{SubgraphField::kName, text(concat("subgraph_", index))},
                  {SubgraphField::kInputs, indices(body.inputs)},
                  {SubgraphField::kOutputs, indices(body.outputs)},
                  {SubgraphField::kNodes, vector(own_nodes)},
                  {SubgraphField::kTensors, indices(tensors)}});
  }

  const Sketch& sketch_;
  bool halves_weights_;
  flatbuffers::FlatBufferBuilder builder_;
  std::vector<uint32_t> places_;
};

}  // namespace

int type_id(DType dtype) {
  const std::optional<int> id = to_type_id(dtype);
  if (!id) fail(Fault::kUnsupported, "the element type ", dtype, " cannot be written as .ms");
  return *id;
}

std::string encode_primitive(const Sketch::Node& node) { return Encoder({}, false).encode(node); }

std::string encode(const Sketch& sketch, bool halves_weights) { return Encoder(sketch, halves_weights).encode(); }

}  // namespace sporeling::ms
