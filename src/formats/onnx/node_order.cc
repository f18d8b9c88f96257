#include "formats/onnx/node_order.h"

#include <string_view>
#include <unordered_map>

#include "base/error.h"

namespace sporeling::onnx {

std::vector<const FileNode*> order_nodes(std::span<const FileNode> nodes) {
  std::unordered_map<std::string_view, size_t> producers(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (std::string_view output : nodes[i].outputs) {
      if (!output.empty()) producers.emplace(output, i);
    }
  }

  struct Progress {
    size_t inputs_seen = 0;
    bool placed = false;
  };
  std::vector<Progress> progress(nodes.size());
  std::vector<const FileNode*> order;
  order.reserve(nodes.size());
  std::vector<size_t> path;  // Not recursion: a chain can be as long as the file.
  for (size_t first = 0; first < nodes.size(); ++first) {
    if (!progress[first].placed) path.push_back(first);
    while (!path.empty()) {
      const FileNode& node = nodes[path.back()];
      auto& [inputs_seen, placed] = progress[path.back()];
      if (inputs_seen == node.inputs.size() + node.captures.size()) {
        placed = true;
        order.push_back(&node);
        path.pop_back();
        continue;
      }
      const size_t index = inputs_seen++;
      const auto producer =
          producers.find(index < node.inputs.size() ? node.inputs[index] : node.captures[index - node.inputs.size()]);
      if (producer == producers.end() || progress[producer->second].placed) continue;
      require(progress[producer->second].inputs_seen == 0, "node '", node.name, "' (", node.type,
              ") depends on its own output");
      path.push_back(producer->second);
    }
  }
  return order;
}

}  // namespace sporeling::onnx
