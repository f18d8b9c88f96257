#include "formats/onnx/outline.h"

#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace sporeling::onnx {
namespace {

/// ModelProto.graph, GraphProto.initializer and TensorProto.raw_data.
constexpr std::array<uint32_t, 3> kPathToElements = {7, 5, 9};
/// Each gap takes two of a process's 65,530 mappings, and a protobuf has at most 2 GiB.
constexpr size_t kLeastGap = size_t{128} << 10;
/// A key and a varint.
constexpr size_t kLongestHeader = 20;

void fetch_around(const FileBytes& file, protozero::data_view message, std::span<const uint32_t> path) {
  const auto fetch = [&](protozero::data_view view, size_t most = SIZE_MAX) {
    file.fetch(std::as_bytes(std::span(view.data(), std::min(view.size(), most))));
  };
  for (protozero::pbf_reader field(message); fetch(field.data(), kLongestHeader), field.next();) {
    if (!field.has_wire_type(protozero::pbf_wire_type::length_delimited)) {
      field.skip();
    } else if (const protozero::data_view view = field.get_view(); field.tag() != path[0] || view.size() < kLeastGap) {
      fetch(view);
    } else if (path.size() > 1) {
      fetch_around(file, view, path.subspan(1));
    }
  }
}

}  // namespace

std::string_view fetch_outline(const FileBytes& file) {
  const std::string_view content(reinterpret_cast<const char*>(file.addresses().data()), file.size());
  if (content.size() < kLeastGap) return file.content();
  try {
    fetch_around(file, {content.data(), content.size()}, kPathToElements);
  } catch (const protozero::exception&) {
    return file.content();  // The parser says what is wrong.
  }
  return content;
}

}  // namespace sporeling::onnx
