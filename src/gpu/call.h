#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/launch.h"

namespace sporeling::gpu {

/// The OpenCL type in which elements of `dtype` are stored, or null if no kernel takes them.
const char* type_name(DType dtype);

/// Puts together a kernel's source and its arguments, so that the two cannot disagree.
///
/// The source says `kernel void run(ARGUMENTS) { BIND_POINTERS;` and then uses the names that are given here. It
/// computes on vectors of WIDTH floats. Sizes are arguments, so that one program serves many shapes. Of a model,
/// nothing but numbers and the kinds of its nodes has any say in the source.
class Call {
 public:
  Call(std::string source, int64_t width);

  int64_t width() const { return width_; }

  Call& define(std::string_view name, int64_t value);
  Call& define(std::string_view name, std::string_view text);
  Call& number(std::string_view name, int64_t value);
  Call& real(std::string_view name, float value);
  Call& fault_word();
  /// To the view's first element, whose type is NAME_type.
  Call& pointer(std::string_view name, const View& view, bool is_written = false);
  /// The same for a view whose last axis is its columns, and whose others count its rows. NAME_at(row) is the offset of
  /// a row, and NAME_step that between two columns.
  Call& table(std::string_view name, const View& view, bool is_written = false);
  Call& step(std::string_view name, int64_t step);
  /// Has FINISH do nothing but store.
  Call& store_to(const View& table);
  /// With a `team`, the first axis is one group of so many at most.
  Call& over(int64_t first, int64_t second, int64_t third = 1, int64_t team = 0);

  const std::vector<Address>& touched() const { return touched_; }
  /// `work` is in flops.
  std::shared_ptr<const Launch> compile(Device& device, double work) const;

 private:
  void add(std::string_view declaration, const Argument& argument);

  std::string source_;
  int64_t width_;
  std::string definitions_;
  std::string declarations_;
  std::string bindings_;
  std::vector<Argument> arguments_;
  std::vector<Address> touched_;
  Sides items_{};
  int64_t team_ = 0;
};

}  // namespace sporeling::gpu
