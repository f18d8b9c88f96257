#include "api/extend/primitive.h"

#include "formats/ms/fields.h"
#include "include/schema/model_generated.h"

namespace sporeling::api {
namespace {

namespace schema = mindspore::schema;
using flatbuffers::FlatBufferBuilder;
using Offset = flatbuffers::Offset<void>;

/// Tables in a file may share their parts, so a copy could be far larger.
constexpr size_t kLargestCopy = size_t{1} << 20;

/// Calls `use` with an unsigned or signed integer as wide as a scalar of this type.
template <typename Use>
auto with_width(int type, const Use& use) {
  if (type <= flatbuffers::ET_UCHAR) return use(uint8_t{});
  return type == flatbuffers::ET_INT || type == flatbuffers::ET_FLOAT ? use(int32_t{}) : use(int64_t{});
}

Offset copy_table(FlatBufferBuilder& builder, const Table& table, const flatbuffers::TypeTable& layout);

/// A field that lies outside its table.
Offset copy_part(FlatBufferBuilder& builder, const Table& table, int field, const flatbuffers::TypeTable& layout) {
  const flatbuffers::TypeCode code = layout.type_codes[field];
  if (code.base_type == flatbuffers::ET_STRING) return builder.CreateString(std::string(table.bytes(field))).Union();
  if (code.base_type != flatbuffers::ET_SEQUENCE) {
    return with_width(code.base_type,
                      [&]<typename T>(T) { return builder.CreateVector(table.scalars<T>(field)).Union(); });
  }
  const flatbuffers::TypeTable& inner = *layout.type_refs[code.sequence_ref]();
  if (code.is_repeating == 0) return copy_table(builder, table.table(field), inner);
  std::vector<Offset> entries(table.count(field));
  for (int64_t i = 0; i < std::ssize(entries); ++i)
    entries[i] = copy_table(builder, table.entry(field, i, "entry"), inner);
  return builder.CreateVector(entries).Union();
}

Offset copy_table(FlatBufferBuilder& builder, const Table& table, const flatbuffers::TypeTable& layout) {
  require_support(builder.GetSize() <= kLargestCopy, "a node's options take more than ", kLargestCopy, " bytes");
  std::vector<Offset> parts(layout.num_elems);
  for (int field = 0; field < std::ssize(parts); ++field) {
    const flatbuffers::TypeCode code = layout.type_codes[field];
    if (table.has(field) && (code.is_repeating != 0 || code.base_type >= flatbuffers::ET_STRING))
      parts[field] = copy_part(builder, table, field, layout);
  }
  const flatbuffers::uoffset_t start = builder.StartTable();
  for (int field = 0; field < std::ssize(parts); ++field) {
    const flatbuffers::voffset_t slot = flatbuffers::FieldIndexToOffset(field);
    if (!parts[field].IsNull()) {
      builder.AddOffset(slot, parts[field]);
    } else if (table.has(field)) {
      with_width(layout.type_codes[field].base_type,
                 [&]<typename T>(T) { builder.AddElement(slot, table.scalar<T>(field)); });
    }
  }
  return builder.EndTable(start);
}

SharedPrimitive finish(FlatBufferBuilder& builder, schema::PrimitiveType type, Offset options) {
  builder.Finish(schema::CreatePrimitive(builder, type, options));
  const auto bytes = std::make_shared<flatbuffers::DetachedBuffer>(builder.Release());
  return {bytes, flatbuffers::GetRoot<schema::Primitive>(bytes->data())};
}

}  // namespace

SharedPrimitive copy_primitive(const Table& primitive) {
  const auto tag = primitive.scalar<uint8_t>(ms::PrimitiveField::kTag);  // The reader has checked it.
  const flatbuffers::TypeTable& members = *schema::PrimitiveTypeTypeTable();
  FlatBufferBuilder builder;
  const Offset options = copy_table(builder, primitive.table(ms::PrimitiveField::kOptions),
                                    *members.type_refs[members.type_codes[tag].sequence_ref]());
  return finish(builder, static_cast<schema::PrimitiveType>(tag), options);
}

SharedPrimitive custom_primitive(const CustomNode& node) {
  FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<schema::Attribute>> attributes;
  for (const auto& [name, data] : node.attributes) {
    require_support(builder.GetSize() + name.size() + data.size() < INT32_MAX / 2,
                    "its attributes take more than 1 GB");
    const auto key = builder.CreateString(name);
    attributes.push_back(schema::CreateAttribute(
        builder, key, builder.CreateVector(reinterpret_cast<const uint8_t*>(data.data()), data.size())));
  }
  const auto type = builder.CreateString(node.type);
  return finish(builder, schema::PrimitiveType_Custom,
                schema::CreateCustom(builder, type, builder.CreateVector(attributes)).Union());
}

}  // namespace sporeling::api
