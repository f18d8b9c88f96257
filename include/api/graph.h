#pragma once

#include <cstddef>
#include <memory>

#include "include/api/status.h"
#include "include/api/types.h"

namespace mindspore {

class Net;

/// A model that `Serialization::Load` has read. It never changes, copies share it, and any number of models may be
/// built from it.
class MS_API Graph {
 public:
  class GraphData;

  /// Both hold no model, and equal `nullptr`.
  Graph();
  explicit Graph(std::nullptr_t);
  explicit Graph(const std::shared_ptr<GraphData>& graph_data);
  explicit Graph(std::shared_ptr<GraphData>&& graph_data);
  /// For `Model::Build` with an optimiser. The net stays the caller's, and must last until then.
  explicit Graph(Net* net);
  ~Graph();

  /// The type that it was loaded as, or `kUnknownType` if it holds no model.
  enum ModelType ModelType() const;

  bool operator==(std::nullptr_t) const;
  bool operator!=(std::nullptr_t) const;

 private:
  std::shared_ptr<GraphData> graph_data_;
};

}  // namespace mindspore
