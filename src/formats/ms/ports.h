#pragma once

#include <vector>

#include "formats/ms/object.h"
#include "formats/node_log.h"

namespace sporeling::ms {

/// Gives a graph the inputs and outputs that the file declares.
class Ports {
 public:
  Ports(const Model& model, NodeLog& log, Builder& builder) : model_(model), log_(log), builder_(builder) {}

  std::vector<Object> add_inputs();
  void add_outputs(const Object& results);
  const std::vector<PortNote>& notes() const { return notes_; }

 private:
  void add_note(const TensorInfo& info, const Shape& shape);

  const Model& model_;
  NodeLog& log_;
  Builder& builder_;
  std::vector<PortNote> notes_;
};

}  // namespace sporeling::ms
