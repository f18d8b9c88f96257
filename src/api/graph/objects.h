#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/ops/control.h"
#include "runtime/session.h"

// What the handles of the graph-building API point to.

namespace sporeling::api::graph {

struct Object {
  virtual ~Object() = default;
};

/// A tensor's memory, which variables may share.
struct Elements {
  explicit Elements(const Tensor& tensor) : type(tensor.type()), memory(tensor) {}
  Tensor view() const { return Tensor::borrow(type, memory.bytes()); }

  TensorType type;
  Tensor memory;            ///< It may have been relabelled, and be larger.
  bool is_exposed = false;  ///< The caller has its address.
  bool is_variable = false;
};

struct TensorObject : Object {
  static constexpr const char* kName = "tensor";
  std::shared_ptr<Elements> elements;
};

/// An attribute, or what a constant holds.
struct Literal {
  enum class Kind { kTensor, kNumber, kNumbers, kType, kText, kTexts };
  Kind kind = Kind::kTensor;
  Tensor numbers;  ///< A type counts as the number that is its TypeId.
  std::vector<std::string> texts;

  bool is_text() const { return kind == Kind::kText || kind == Kind::kTexts; }
};

struct ValueObject : Object {
  static constexpr const char* kName = "value";
  Literal literal;
};

/// What is known of a node's result before a run.
struct Abstract {
  TensorType type = TensorType::of(Form::kUnknown);
  std::optional<Tensor> elements;              ///< If they are few, and no run can change them.
  std::optional<std::vector<Abstract>> items;  ///< Of a tuple.
};

struct GraphObject;

struct NodeObject : Object {
  static constexpr const char* kName = "node";
  enum class Kind { kPlaceholder, kVariable, kConstant, kOperator, kCall, kSwitch, kWhile };

  Kind kind = Kind::kOperator;
  size_t serial = 0;
  std::string name;
  GraphObject* graph = nullptr;  ///< None for a constant.
  Abstract abstract;
  bool is_declared = false;  ///< The caller has set its abstract.

  std::shared_ptr<Elements> elements;  ///< Of a variable.
  Literal literal;                     ///< Of a constant.

  std::string type;
  std::vector<NodeObject*> inputs;  ///< For a switch or a loop: its condition, if that is a node.
  std::map<std::string, Literal> attributes;
  /// A call's one; or the two of a switch or a loop, and then its condition, if that is a graph.
  std::vector<GraphObject*> graphs;
  Recipe recipe;  ///< Of an operator that is none of MindIR's, with the next.
  size_t result_count = 0;

  bool computes() const { return kind >= Kind::kOperator; }
  bool packs() const { return type == "MakeTuple"; }
};

struct Compiled {
  uint64_t version;
  std::vector<const NodeObject*> inputs;  ///< The placeholders, and then the variables that are exposed.
  Session session;
};

struct GraphObject : Object {
  static constexpr const char* kName = "graph";
  std::vector<NodeObject*> parameters;  ///< Placeholders and variables.
  NodeObject* output = nullptr;
  std::optional<Compiled> compiled;

  std::vector<const NodeObject*> placeholders() const;
  /// Refuses if it has none.
  NodeObject& required_output() const;
};

class Manager {
 public:
  /// Refuses null.
  static Manager& of(void* handle);

  template <typename T>
  T& add(T object) {
    auto owned = std::make_unique<T>(std::move(object));
    T& added = *owned;
    objects_[&added] = std::move(owned);
    return added;
  }
  /// Gives it a serial number, and a name after its type.
  NodeObject& add_node(NodeObject node);
  TensorObject& add_tensor(const Tensor& tensor);

  /// Null if it is another kind of object. Both refuse what is no object of this manager's.
  template <typename T>
  T* find(const void* handle) const {
    return dynamic_cast<T*>(&object(handle, T::kName));
  }
  template <typename T>
  T& get(const void* handle) const {
    T* const found = find<T>(handle);
    if (found == nullptr) refuse_handle(T::kName);
    return *found;
  }

  /// The address of the elements, which the caller may write from now on.
  void* expose(Elements& elements);

  bool infers = true;
  uint64_t version = 0;  ///< Counts the changes to what a compiled graph may have.

 private:
  Object& object(const void* handle, const char* kind) const;
  [[noreturn]] static void refuse_handle(const char* kind);

  std::unordered_map<const void*, std::unique_ptr<Object>> objects_;
};

}  // namespace sporeling::api::graph
