#include "formats/catalogue.h"

#include <algorithm>
#include <map>
#include <utility>

#include "formats/mindir/operators.h"
#include "formats/ms/v0.h"
#include "formats/onnx/operator_table.h"
#include "formats/tflite/operator_table.h"

namespace sporeling {

namespace {

std::vector<std::string_view> sorted_copy(std::span<const std::string_view> names) {
  std::vector<std::string_view> copy(names.begin(), names.end());
  std::ranges::sort(copy);
  return copy;
}

std::string own_parameters(std::string_view layout) {
  std::string names;
  for (const std::string_view word : ms::words_of(layout))
    names += word == "-" ? "" : concat(names.empty() ? "" : " ", word);
  return names;
}

/// Every operator that upstream runs has a layout here.
CatalogueEntry of_schema(const std::string& format, std::string_view name, const std::string_view* layout) {
  if (layout != nullptr) return {format, std::string(name), Options::names_in(*layout)};
  return {format, std::string(name), "", "never run upstream"};
}

}  // namespace

std::vector<CatalogueEntry> catalogue() {
  std::map<std::pair<std::string, std::string_view>, std::string> sorted;
  for (const onnx::Family& family : onnx::families()) {
    const std::string format = concat("ONNX, ", family.domain.empty() ? "ai.onnx" : family.domain, " ", family.oldest,
                                      family.newest > family.oldest ? concat(" to ", family.newest) : "");
    for (const onnx::Operator& entry : family.operators) sorted[{format, entry.type}] = entry.attributes;
  }
  for (const auto family : tflite::families()) {
    for (const tflite::Operator& entry : family) sorted[{"TFLite", entry.name}] = Options::names_in(entry.layout);
  }
  std::vector<CatalogueEntry> entries;
  entries.reserve(sorted.size());
  for (const auto& [key, attributes] : sorted) entries.push_back({key.first, std::string(key.second), attributes});
  for (const ms::Translation& entry : mindir::translations())
    entries.push_back({"MindIR", std::string(entry.name), own_parameters(entry.layout)});
  for (const std::string_view name : sorted_copy(ms::schema_names())) {
    const ms::Operator* entry = ms::find_operator(name);
    entries.push_back(of_schema(".ms", name, entry != nullptr ? &entry->layout : nullptr));
  }
  // Release 1.1 added these, and may have run them.
  const auto v0_names = ms::v0_names();
  const std::span later_names(std::ranges::find(v0_names, "LshProjection"), v0_names.end());
  for (const std::string_view name : sorted_copy(v0_names)) {
    const ms::Translation* entry = ms::find_translation(ms::v0_translations(), name);
    entries.push_back(of_schema(".ms, v0 schema", name, entry != nullptr ? &entry->layout : nullptr));
    if (entry == nullptr && std::ranges::count(later_names, name) > 0) entries.back().remark = "not read";
  }
  return entries;
}

}  // namespace sporeling
