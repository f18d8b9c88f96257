#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace sporeling::onnx {

/// The attributes of a node, decoded when asked for. One of another type than is asked for is an error, as is a missing
/// one that has no fallback.
class Attributes {
 public:
  /// Takes an AttributeProto.
  void add(std::string_view attribute);

  /// Adds those of `defaults` that are not here.
  void add_defaults(const Attributes& defaults);

  /// In a function, an attribute may stand for one of the function's own.
  bool has_references() const;
  /// Replaces each such by what `arguments` has for it, or drops it.
  void resolve(const Attributes& arguments);
  /// Copies the bytes that this refers to, and refers to the copies.
  void move_into(std::deque<std::string>& texts);

  /// Fails with `kUnsupported` on an attribute that is not among the words of `known`, since ignoring it could give a
  /// wrong result.
  void require_known(std::string_view known) const;

  /// Each one's name, and its value of AttributeProto.AttributeType.
  std::vector<std::pair<std::string_view, int64_t>> types() const;
  bool has(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  int64_t integer(std::string_view name, int64_t fallback) const { return has(name) ? integer(name) : fallback; }
  bool flag(std::string_view name, bool fallback = false) const { return has(name) ? integer(name) != 0 : fallback; }
  float real(std::string_view name, float fallback) const;
  std::string_view text(std::string_view name, std::string_view fallback) const;
  std::vector<int64_t> integers(std::string_view name) const;
  std::vector<double> reals(std::string_view name) const;
  std::vector<std::string_view> texts(std::string_view name) const;
  /// A TensorProto.
  std::string_view tensor(std::string_view name) const;
  /// A SparseTensorProto.
  std::string_view sparse_tensor(std::string_view name) const;

 private:
  struct Entry {
    std::string_view name;
    int64_t type = 0;
    std::string_view message;
    std::string_view reference;
  };
  struct Kind;

  const Entry* find(std::string_view name) const;
  std::string_view message(std::string_view name, const Kind& kind) const;

  std::vector<Entry> entries_;
};

}  // namespace sporeling::onnx
