#include "formats/catalogue.h"

#include <map>
#include <utility>

#include "formats/onnx/operator_table.h"
#include "formats/tflite/operator_table.h"

namespace sporeling {

std::vector<CatalogueEntry> catalogue() {
  std::map<std::pair<std::string, std::string_view>, std::string> sorted;
  for (const onnx::Family& family : onnx::families()) {
    const std::string format = concat("ONNX, ", family.domain.empty() ? "ai.onnx" : family.domain, " ", family.oldest,
                                      family.newest > family.oldest ? concat(" to ", family.newest) : "");
    for (const onnx::Operator& entry : family.operators) sorted[{format, entry.type}] = entry.attributes;
  }
  for (const auto family : tflite::families()) {
    for (const tflite::Operator& entry : family)
      sorted[{"TFLite", entry.name}] = tflite::Options::names_in(entry.layout);
  }
  std::vector<CatalogueEntry> entries;
  entries.reserve(sorted.size());
  for (const auto& [key, attributes] : sorted) entries.push_back({key.first, std::string(key.second), attributes});
  return entries;
}

}  // namespace sporeling
