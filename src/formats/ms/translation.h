#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/ms/model.h"

namespace sporeling::ms {

/// A node of the v0 schema or of MindIR, on its way to being one of the current schema.
class Draft {
 public:
  Draft(Model& model, FileNode& node) : model_(model), node_(node) {}

  Options& options() { return node_.options; }
  std::vector<TensorId>& inputs() { return node_.inputs; }
  size_t input_count() const { return node_.inputs.size(); }
  /// A constant list.
  void add_input(DType dtype, const std::vector<double>& values);
  void become(std::string_view name);

 private:
  Model& model_;
  FileNode& node_;
};

struct Translation {
  std::string_view name;
  std::string_view target;  ///< Empty if it has kept its name.
  std::string_view layout;
  /// For each input after the first: the option that stands in for it if the node lacks it, or "-".
  std::string_view inputs;
  void (*adapt)(Draft&) = nullptr;
};

/// Null if there is none.
const Translation* find_translation(std::span<const Translation> all, std::string_view name);
/// `node` has its options already. It gets the target as its operator, unless it has one.
void translate(const Translation& translation, Model& model, FileNode& node);

}  // namespace sporeling::ms
