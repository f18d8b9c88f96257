#pragma once

#include <memory>
#include <optional>
#include <string>

#include "formats/read_model.h"
#include "include/api/cfg.h"
#include "include/api/graph.h"
#include "include/sporeling/text_files.h"

/// Nothing in it is on loan, and nothing packs its constants: a model takes copies of them.
class __attribute__((visibility("hidden"))) mindspore::Graph::GraphData {
 public:
  static const std::shared_ptr<GraphData>& of(const Graph& graph) { return graph.graph_data_; }

  std::optional<sporeling::Graph> graph;
  /// Instead, a copy of a file with custom nodes, whose kernels only a context can choose.
  std::shared_ptr<const sporeling::FileBytes> file;
  sporeling::Secret secret;
  std::shared_ptr<Net> net;  ///< Or instead, a network that is defined in C++.
  enum ModelType type = kUnknownType;
};

namespace sporeling::api {

/// What a model is built from: a file, or else a graph.
struct Source {
  std::shared_ptr<const FileBytes> file;
  bool is_path = false;
  ReadOptions options;
  const Graph* graph = nullptr;
  const Graph* backbone = nullptr;  ///< For transfer learning.
  const mindspore::TrainCfg* train_config = nullptr;

  static Source of_path(const std::string& path, const Secret& secret = {});
  /// Refers to a caller's buffer, and refuses a null one. `config` may say where its external data lie.
  static Source of_buffer(const void* data, size_t size, Config config = {}, const Secret& secret = {});
};

/// Refuses a key that is too long.
Secret secret_of(const mindspore::Key& key, const std::string& mode, const std::string& library = {});

}  // namespace sporeling::api
