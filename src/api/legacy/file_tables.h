#pragma once

#include "formats/flat_table.h"
#include "formats/storage.h"
#include "include/model.h"

namespace sporeling::api {

/// The tables of a .ms file of either schema, with every index checked.
class FileTables {
 public:
  /// `file` is aligned.
  explicit FileTables(const std::shared_ptr<const FileBytes>& file);

  struct Node : mindspore::lite::LiteGraph::Node {
    int tag = 0;
    int role = 0;  ///< The v0 schema's NodeType.
  };

  bool is_v0;
  Storage storage;
  mindspore::lite::LiteGraph graph;  ///< With no tensors, nodes or subgraphs.
  std::vector<Table> tensors;
  std::vector<Node> nodes;
  std::vector<mindspore::lite::LiteGraph::SubGraph> subgraphs;

 private:
  std::vector<uint32_t> indices(const Table& table, int field, size_t count);
  std::string text(const Table& table, int field);
};

}  // namespace sporeling::api
