#pragma once

#include <algorithm>

#include "api/failure.h"
#include "api/graph/objects.h"
#include "include/c_api/ms/context.h"

// Between the arguments and results of C functions, and the objects.

namespace sporeling::api::graph {

STATUS to_c(const mindspore::Status& status);

/// Calls `action` with the manager, for a function that returns a status.
template <typename Action>
STATUS attempt(ResMgrHandle manager, const Action& action) {
  return to_c(status_of([&] { action(Manager::of(manager)); }));
}

/// The same for one that returns the address of what `action` gives.
template <typename Action>
Handle make(ResMgrHandle manager, const Action& action) {
  return value_of([&]() -> Handle { return &action(Manager::of(manager)); });
}

/// The same for one that returns a number, and its status through `error`.
template <typename Action>
auto ask(ResMgrHandle manager, STATUS* error, const Action& action) {
  std::invoke_result_t<Action, Manager&> answer{};
  const STATUS status = attempt(manager, [&](Manager& found) {
    non_null(error, "the address for the status");
    answer = action(found);
  });
  if (error != nullptr) *error = status;
  return answer;
}

/// Refuses a null array unless it is empty.
template <typename T>
std::span<T> array_of(T* first, size_t count, const char* what) {
  return {count > 0 ? &non_null(first, what) : first, count};
}

/// Refuses unless `given` is `count`, or with `may_be_larger` at least that.
void require_room(size_t given, size_t count, const char* what, bool may_be_larger = false);
void copy_text(const std::string& text, char* buffer, size_t room);
void copy_integers(std::span<const int64_t> values, int64_t* array, size_t room);
void copy_handles(std::span<NodeObject* const> nodes, NodeHandle* array, size_t count);
NodeObject& node_at(std::span<NodeObject* const> nodes, size_t index);
std::vector<NodeObject*> nodes_of(const Manager& manager, const Handle* handles, size_t count);

DType dtype_of(DataTypeC type);
DataTypeC to_c(DType dtype);
/// With `may_be_open`, an extent may be -1.
TensorType type_of(DataTypeC type, const int64_t* shape, size_t rank, bool may_be_open = false);
/// A copy of `data`, which has `length` bytes.
Tensor tensor_of(const TensorType& type, const void* data, size_t length);

template <typename T>
Tensor scalar_of(DType dtype, T value) {
  return Tensor::copy_of({dtype, {}}, &value);
}

Literal list_of(const void* values, size_t count, DataTypeC type);
Literal type_literal(DataTypeC type);
Literal text_literal(const char* text);
Literal texts_of(const char* const* texts, size_t count);

}  // namespace sporeling::api::graph
