#include "api/legacy/file_tables.h"

#include "formats/ms/fields.h"
#include "formats/ms/operator_table.h"
#include "formats/ms/tensors.h"
#include "formats/ms/v0.h"

namespace sporeling::api {

using ms::ModelField;
using ms::NodeField;
using ms::SubgraphField;

FileTables::FileTables(const std::shared_ptr<const FileBytes>& file)
    : is_v0(file->content().substr(4, 4) != "MSL2"), storage(file) {
  const Table root = Table::root(file->content());
  const auto entries = [&](int field, std::string_view role) {
    std::vector<Table> tables(root.count(field));
    for (int64_t i = 0; i < std::ssize(tables); ++i) tables[i] = root.entry(field, i, role);
    return tables;
  };
  tensors = entries(ModelField::kTensors, "tensor");
  const size_t count = tensors.size();
  graph = {text(root, ModelField::kName), text(root, ModelField::kVersion), indices(root, ModelField::kInputs, count),
           indices(root, ModelField::kOutputs, count)};
  require(!graph.output_indices_.empty(), "the model has no outputs");

  const std::span<const std::string_view> names = is_v0 ? ms::v0_names() : ms::schema_names();
  for (const Table& table : entries(ModelField::kNodes, "node")) {
    const int tag = table.table(NodeField::kPrimitive).scalar<uint8_t>(ms::PrimitiveField::kTag);
    require_support(tag >= 1 && tag <= std::ssize(names), "the operator number ", tag, " is not supported");
    nodes.push_back({mindspore::lite::LiteGraph::Node{text(table, NodeField::kName), std::string(names[tag - 1]),
                                                      nullptr, indices(table, NodeField::kInputs, count),
                                                      indices(table, NodeField::kOutputs, count),
                                                      table.scalar<int32_t>(NodeField::kQuantization),
                                                      table.scalar<int32_t>(NodeField::kDevice, -1)},
                     tag, table.scalar<int32_t>(NodeField::kRole, ms::kComputedRole)});
  }
  for (const Table& table : is_v0 ? std::vector<Table>() : entries(ModelField::kSubgraphs, "subgraph")) {
    subgraphs.push_back({text(table, SubgraphField::kName), indices(table, SubgraphField::kInputs, count),
                         indices(table, SubgraphField::kOutputs, count),
                         indices(table, SubgraphField::kNodes, nodes.size()),
                         indices(table, SubgraphField::kTensors, count)});
  }
}

std::vector<uint32_t> FileTables::indices(const Table& table, int field, size_t count) {
  const std::vector<int32_t> given = ms::read_integers(table, field, storage);
  for (const int32_t index : given)
    require(static_cast<size_t>(index) < count, "the index ", index, " is out of range");
  return {given.begin(), given.end()};
}

std::string FileTables::text(const Table& table, int field) {
  storage.count_expansion(table.bytes(field).size());
  return std::string(table.bytes(field));
}

}  // namespace sporeling::api
