#include "formats/tflite/operator_table.h"

#include <utility>

namespace sporeling::tflite {
namespace {

constexpr std::pair<int, std::string_view> kUnsupported[] = {
    {10, "HASHTABLE_LOOKUP"},
    {15, "LSH_PROJECTION"},
    {29, "CONCAT_EMBEDDINGS"},
    {30, "SKIP_GRAM"},
    {31, "CALL"},
    {33, "EMBEDDING_LOOKUP_SPARSE"},
    {46, "BIDIRECTIONAL_SEQUENCE_RNN"},
    {51, "DELEGATE"},
    {80, "FAKE_QUANT"},
    {146, "RANDOM_STANDARD_NORMAL"},
    {148, "RANDOM_UNIFORM"},
    {149, "MULTINOMIAL"},
    {203, "DILATE"},
    {205, "REDUCE_WINDOW"},
};
constexpr int kFirstStableHloCode = 162;

}  // namespace

std::span<const std::span<const Operator>> families() {
  static const std::span<const Operator> all[] = {arithmetic_operators(), control_operators(),   detection_operators(),
                                                  indexing_operators(),   layer_operators(),     movement_operators(),
                                                  recurrent_operators(),  reduction_operators(), signal_operators()};
  return all;
}

const Operator* find_operator(int code, std::string_view custom_name) {
  for (const std::span<const Operator> family : families()) {
    for (const Operator& entry : family) {
      if (entry.code == code && (code != kCustomCode || entry.name == custom_name)) return &entry;
    }
  }
  return nullptr;
}

std::string operator_name(int code, std::string_view custom_name) {
  if (code == kCustomCode) return std::string(custom_name);
  if (const Operator* entry = find_operator(code, custom_name)) return std::string(entry->name);
  for (const auto& [number, name] : kUnsupported) {
    if (number == code) return std::string(name);
  }
  return concat(code >= kFirstStableHloCode ? "StableHLO or later built-in " : "built-in ", code);
}

}  // namespace sporeling::tflite
