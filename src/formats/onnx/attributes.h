#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace sporeling::onnx {

/// The attributes of a node, decoded when asked for. One of another type than is asked for is an error, as is a missing
/// one that has no fallback.
class Attributes {
 public:
  /// Takes an AttributeProto.
  void add(std::string_view attribute);

  /// Fails with `kUnsupported` on an attribute that is not among the words of `known`, since ignoring it could give a
  /// wrong result.
  void require_known(std::string_view known) const;

  bool has(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  int64_t integer(std::string_view name, int64_t fallback) const { return has(name) ? integer(name) : fallback; }
  bool flag(std::string_view name, bool fallback = false) const { return has(name) ? integer(name) != 0 : fallback; }
  float real(std::string_view name, float fallback) const;
  std::string_view text(std::string_view name, std::string_view fallback) const;
  std::vector<int64_t> integers(std::string_view name) const;
  std::vector<double> reals(std::string_view name) const;
  /// A TensorProto.
  std::string_view tensor(std::string_view name) const;

 private:
  struct Entry {
    std::string_view name;
    int64_t type = 0;
    std::string_view message;
  };
  struct Kind;

  const Entry* find(std::string_view name) const;
  std::string_view message(std::string_view name, const Kind& kind) const;

  std::vector<Entry> entries_;
};

}  // namespace sporeling::onnx
