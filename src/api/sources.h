#pragma once

#include <memory>
#include <string>

#include "formats/read_model.h"
#include "include/api/graph.h"

/// Nothing in it is on loan, and nothing packs its constants: a model takes copies of them.
class __attribute__((visibility("hidden"))) mindspore::Graph::GraphData {
 public:
  sporeling::Graph graph;
  enum ModelType type = kUnknownType;
};

namespace sporeling::api {

/// Refuses a key that is too long.
Secret secret_of(const mindspore::Key& key, const std::string& mode, const std::string& library = {});

/// Refers to a caller's buffer, and refuses a null one. External data lie beside `path`, if there is one.
std::shared_ptr<const FileBytes> borrow_model(const void* data, size_t size, const std::string& path = {});

}  // namespace sporeling::api
