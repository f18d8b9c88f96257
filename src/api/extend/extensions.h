#pragma once

#include "api/extend/host.h"
#include "formats/read_model.h"

namespace sporeling::api {

/// The user's code that one model is read with: its context's delegate, and the registered kernels.
class Extensions {
 public:
  /// Starts the delegate.
  Extensions(const mindspore::Context& context, const Config& config);
  Extensions(const Extensions&) = delete;
  Extensions& operator=(const Extensions&) = delete;

  Graph read(std::shared_ptr<const FileBytes> file, ReadOptions options);
  /// The same for a graph that has been read without any.
  Graph apply(Graph graph);

  bool has_kernels() const { return has_custom_nodes_ || is_delegated_; }
  /// Whether nodes have been replaced, so that the graph no longer has the file's weights.
  bool is_delegated() const { return is_delegated_; }

 private:
  ms::Reviser reviser();

  std::shared_ptr<Host> host_;
  bool has_custom_nodes_ = false;
  bool is_delegated_ = false;
};

/// Reads a model whose kernels are not chosen yet. None if it has custom nodes, and so must be read again when they
/// are.
std::optional<Graph> read_unless_custom(std::shared_ptr<const FileBytes> file, const Secret& secret);

}  // namespace sporeling::api
