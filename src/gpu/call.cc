#include "gpu/call.h"

#include <utility>

#include "base/error.h"
#include "gpu/tuning.h"
#include "gpu_sources.h"

namespace sporeling::gpu {
namespace {

struct Run {
  int64_t extent = 1;
  int64_t stride = 0;
};

/// The axes of the rows from the innermost out, with neighbours merged where one stride walks both.
std::vector<Run> runs_of(const View& table) {
  std::vector<Run> runs;
  for (int axis = table.rank() - 2; axis >= 0; --axis) {
    if (table.shape[axis] == 1) continue;
    if (!runs.empty() && table.strides[axis] == runs.back().extent * runs.back().stride) {
      runs.back().extent *= table.shape[axis];
    } else {
      runs.push_back({table.shape[axis], table.strides[axis]});
    }
  }
  if (runs.empty()) runs.emplace_back();
  return runs;
}

}  // namespace

const char* type_name(DType dtype) {
  switch (dtype) {
    case DType::kF32: return "float";
    case DType::kF16: return "half";
    case DType::kBool:
    case DType::kU8: return "uchar";
    case DType::kI8: return "char";
    case DType::kI32: return "int";
    case DType::kI64: return "long";
    default: return nullptr;
  }
}

Call::Call(std::string source, int64_t width) : source_(std::move(source)), width_(width) { define("WIDTH", width); }

Call& Call::define(std::string_view name, int64_t value) { return define(name, concat(value)); }

Call& Call::define(std::string_view name, std::string_view text) {
  definitions_ += concat("#define ", name, " ", text, "\n");
  return *this;
}

Call& Call::number(std::string_view name, int64_t value) {
  require_support(std::in_range<int32_t>(value), "a tensor is too large for the GPU's 32-bit indices");
  add(concat("int ", name), static_cast<int32_t>(value));
  return *this;
}

Call& Call::real(std::string_view name, float value) {
  add(concat("float ", name), value);
  return *this;
}

Call& Call::fault_word() {
  add("global int* fault_word", FaultWord());
  return *this;
}

Call& Call::pointer(std::string_view name, const View& view, bool is_written) {
  const std::string_view global = is_written ? "global " : "global const ";
  const std::string type = concat(global, type_name(view.dtype), "*");
  add(concat(global, "char* ", name, "_buffer, ulong ", name, "_offset"), view.address);
  bindings_ += concat(type, " restrict ", name, " = (", type, ")(", name, "_buffer + ", name, "_offset); ");
  touched_.push_back(view.address);
  return define(concat(name, "_type"), type_name(view.dtype));
}

Call& Call::table(std::string_view name, const View& view, bool is_written) {
  const std::vector<Run> runs = runs_of(view);
  std::string offset = "0";
  int64_t inner = 1;
  for (size_t index = 0; index < runs.size(); inner *= runs[index++].extent) {
    const auto apply = [&](const char* operation, const char* role, int64_t value) {
      const std::string operand = concat(name, role, index);
      number(operand, value);
      offset += concat(operation, operand);
    };
    // A lone run keeps its term though it repeats, which saves a program.
    if (runs[index].stride == 0 && runs.size() > 1) continue;
    offset += " + (row)";
    if (index > 0) apply(" / ", "_inner", inner);
    if (index + 1 < runs.size()) apply(" % ", "_extent", runs[index].extent);
    apply(" * ", "_stride", runs[index].stride);
  }
  pointer(name, view, is_written).define(concat(name, "_at(row)"), concat("(", offset, ")"));
  return step(concat(name, "_step"), view.strides.back());
}

Call& Call::step(std::string_view name, int64_t step) {
  return step == 0 || step == 1 ? define(name, step) : number(name, step);
}

Call& Call::store_to(const View& table) {
  return this->table("y", table, true)
      .define("FINISH(value, row, column, count)", "STORE(y, row, column, count, value)");
}

Call& Call::over(int64_t first, int64_t second, int64_t third, int64_t team) {
  items_ = {static_cast<size_t>(first), static_cast<size_t>(second), static_cast<size_t>(third)};
  team_ = team;
  return *this;
}

std::shared_ptr<const Launch> Call::compile(Device& device, double work) const {
  const auto launch = std::make_shared<Launch>();
  launch->compiled = device.compile(concat(definitions_, "#define ARGUMENTS ", declarations_,
                                           "\n#define BIND_POINTERS ", bindings_, "\n", source::prelude, source_));
  launch->arguments = arguments_;
  launch->items = items_;
  propose_groups(device.description(), *launch, team_, work);
  return launch;
}

void Call::add(std::string_view declaration, const Argument& argument) {
  declarations_ += concat(arguments_.empty() ? "" : ", ", declaration);
  arguments_.push_back(argument);
}

}  // namespace sporeling::gpu
