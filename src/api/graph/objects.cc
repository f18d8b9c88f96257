#include "api/graph/objects.h"

#include <algorithm>
#include <utility>

#include "api/failure.h"

namespace sporeling::api::graph {

std::vector<const NodeObject*> GraphObject::placeholders() const {
  std::vector<const NodeObject*> found;
  std::ranges::copy_if(parameters, std::back_inserter(found),
                       [](const NodeObject* node) { return node->kind == NodeObject::Kind::kPlaceholder; });
  return found;
}

NodeObject& GraphObject::required_output() const {
  if (output == nullptr) refuse(mindspore::kLiteParamInvalid, "a graph has no output yet");
  return *output;
}

Manager& Manager::of(void* handle) { return non_null(static_cast<Manager*>(handle), "the resource manager"); }

NodeObject& Manager::add_node(NodeObject node) {
  node.serial = objects_.size();
  node.name = concat(node.type, "-", node.serial);
  return add(std::move(node));
}

TensorObject& Manager::add_tensor(const Tensor& tensor) {
  TensorObject object;
  object.elements = std::make_shared<Elements>(tensor);
  return add(std::move(object));
}

void* Manager::expose(Elements& elements) {
  if (!std::exchange(elements.is_exposed, true) && elements.is_variable) ++version;
  return elements.memory.bytes();
}

Object& Manager::object(const void* handle, const char* kind) const {
  if (handle == nullptr) refuse(mindspore::kLiteNullptr, "a ", kind, " is null");
  const auto found = objects_.find(handle);
  if (found == objects_.end()) refuse_handle(kind);
  return *found->second;
}

void Manager::refuse_handle(const char* kind) {
  refuse(mindspore::kLiteParamInvalid, "a handle is not a ", kind, " of this resource manager");
}

}  // namespace sporeling::api::graph
