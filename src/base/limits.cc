#include "base/limits.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "base/control_groups.h"
#include "base/error.h"
#include "base/ledger.h"
#include "base/shape.h"
#include "base/system.h"

namespace sporeling {
namespace {

struct Description {
  std::string_view name;
  int64_t usual;
  int64_t ceiling = INT64_MAX;
};

constexpr int64_t kBySystem = -1;

/// In the order of `Limit`.
constexpr Description kLimits[] = {
    {"file_bytes", int64_t{64} << 30},
    {"unpacked_bytes", int64_t{256} << 20},
    {"tensor_bytes", int64_t{1} << 46, int64_t{1} << 48},  // Strides, offsets and their sums stay far from overflow.
    {"rank", kMaxRank, kMaxRank},
    {"nodes", 1 << 21, 1 << 30},
    {"expanded_nodes", 1 << 18},
    {"nesting", 64, 256},  // Each level takes a few kilobytes of the caller's stack.
    {"loop_iterations", 1'000'000},
    {"work", 1'000'000'000'000'000},
    {"image_pixels", 1 << 28, INT32_MAX},
    {"memory_bytes", kBySystem},
};
static_assert(std::size(kLimits) == static_cast<size_t>(Limit::kMemoryBytes) + 1);

const Description& description_of(Limit limit) { return kLimits[static_cast<size_t>(limit)]; }

std::atomic<int64_t>& entry_of(Limit limit) { return process_ledger().limits[static_cast<size_t>(limit)]; }

/// Not on the heap, because a run may be the first to ask for a limit.
std::array<char, 40> variable_of(Limit limit) {
  std::array<char, 40> variable = {"SPORELING_LIMIT_"};
  std::ranges::transform(description_of(limit).name, std::ranges::find(variable, '\0'),
                         [](char letter) { return letter == '_' ? '_' : static_cast<char>(letter - 'a' + 'A'); });
  return variable;
}

/// A tenth is left for what is not counted: code, stacks, graphs and the host's own memory.
int64_t usual_memory() {
  const auto usable = static_cast<int64_t>(std::min<size_t>(os::usable_memory(), INT64_MAX));
  return std::min(usable, memory_quota().value_or(usable)) / 10 * 9;
}

int64_t first_value_of(Limit limit) {
  const Description& description = description_of(limit);
  const auto variable = variable_of(limit);
  const char* const setting = std::getenv(variable.data());
  const std::string_view text = setting != nullptr ? setting : "";
  if (text.empty()) return description.usual == kBySystem ? usual_memory() : description.usual;

  const size_t unit = std::string_view("KMGT").find(text.back());
  const size_t shift = unit == text.npos ? 0 : 10 * (unit + 1);
  const char* const last = text.data() + text.size() - (shift > 0 ? 1 : 0);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last || number < 0 || number > description.ceiling >> shift) {
    fail(Fault::kInvalidArgument, variable.data(), " is '", text, "', and must be a whole number from 0 to ",
         description.ceiling, ", which may end in K, M, G or T");
  }
  return number << shift;
}

}  // namespace

Limit limit_named(std::string_view name) {
  const auto* const found = std::ranges::find(kLimits, name, &Description::name);
  if (found != std::end(kLimits)) return static_cast<Limit>(found - kLimits);
  std::string names;
  for (const Description& each : kLimits) names += concat(" ", each.name);
  fail(Fault::kInvalidArgument, "there is no limit named '", name, "'; these are:", names);
}

void set_limit(Limit limit, int64_t value) {
  const Description& description = description_of(limit);
  if (value < 0 || value > description.ceiling) {
    fail(Fault::kInvalidArgument, "the limit '", description.name, "' must be from 0 to ", description.ceiling,
         ", not ", value);
  }
  entry_of(limit).store(~value, std::memory_order_relaxed);
}

int64_t limit_of(Limit limit) {
  std::atomic<int64_t>& entry = entry_of(limit);
  if (int64_t undecided = 0; entry.load(std::memory_order_relaxed) == undecided)
    entry.compare_exchange_strong(undecided, ~first_value_of(limit));
  return ~entry.load(std::memory_order_relaxed);
}

void fail_past(Limit limit, const std::string& cause) {
  const Description& description = description_of(limit);
  const int64_t value = limit_of(limit);
  fail(limit == Limit::kMemoryBytes ? Fault::kOutOfMemory : Fault::kPastLimit, cause, ": that is past the limit '",
       description.name, "' of ", value,
       value < description.ceiling ? concat(", which ", variable_of(limit).data(), " sets") : "");
}

}  // namespace sporeling
