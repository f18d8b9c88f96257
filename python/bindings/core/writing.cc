#include "core.h"
#include "include/sporeling/quantize.h"

namespace sporeling::python {
namespace {

using namespace nb::literals;
using Mode = QuantizeOptions::Mode;
using Calibration = QuantizeOptions::Calibration;

void make_conversion(ConvertOptions* place, bool is_onnx, bool fp16, const std::vector<std::string>& outputs,
                     const std::map<std::string, std::vector<int64_t>>& shapes, int input_format, int output_format) {
  new (place) ConvertOptions{.type = is_onnx ? mindspore::kONNX : mindspore::kMindIR_Lite,
                             .fp16 = fp16,
                             .outputs = outputs,
                             .input_shapes = shapes,
                             .input_format = static_cast<mindspore::Format>(input_format),
                             .output_format = static_cast<mindspore::Format>(output_format)};
}

void make_quantization(QuantizeOptions* place, int mode, int bits, bool is_signed, int ranges,
                       std::optional<double> max_error, const std::vector<std::string>& keep,
                       const DTypeLike& input_type, const DTypeLike& output_type) {
  const int one_bit = is_signed ? mindspore::kQuantDataTypeInt1 : mindspore::kQuantDataTypeUInt1;
  new (place) QuantizeOptions{.mode = static_cast<Mode>(mode),
                              .weight_type = static_cast<mindspore::QuantDataType>(one_bit + bits - 1),
                              .calibration = static_cast<Calibration>(ranges),
                              .max_error = max_error,
                              .skipped_nodes = keep,
                              .input_type = type_of(input_type),
                              .output_type = type_of(output_type)};
}

nb::bytes bytes_of(const mindspore::Buffer& buffer) { return nb::bytes(buffer.Data(), buffer.DataSize()); }

std::vector<nb::str> texts_of(const std::vector<std::string>& notes) {
  std::vector<nb::str> texts;
  texts.reserve(notes.size());
  for (const std::string& note : notes) texts.push_back(text_of(note));
  return texts;
}

std::pair<nb::bytes, std::vector<nb::str>> convert(const Model& model, const ConvertOptions& conversion) {
  mindspore::Buffer buffer;
  std::vector<std::string> notes;
  call([&] { return Convert(model.api, conversion, &buffer, &notes); });
  return {bytes_of(buffer), texts_of(notes)};
}

std::pair<nb::bytes, QuantizeReport> quantize(const Model& model, const ConvertOptions& conversion,
                                              QuantizeOptions options,
                                              const std::vector<std::vector<ArrayLike>>& samples) {
  Borrowed borrowed;
  for (const std::vector<ArrayLike>& arrays : samples) {
    std::vector<mindspore::MSTensor>& sample = options.samples.emplace_back();
    for (const ArrayLike& array : arrays) sample.push_back(borrowed.add(array));
  }
  mindspore::Buffer buffer;
  QuantizeReport report;
  call_cancellable([&](const std::atomic<bool>* cancel) {
    options.cancel = cancel;
    return QuantizeModel(model.api, conversion, options, &buffer, &report);
  });
  return {bytes_of(buffer), report};
}

/// A list of each entry's name and `fields`.
template <typename Entry, typename... Fields>
auto listed(std::vector<Entry> QuantizeReport::*list, Fields Entry::*... fields) {
  return [=](const QuantizeReport& report) {
    std::vector<std::tuple<nb::str, Fields...>> rows;
    rows.reserve((report.*list).size());
    for (const Entry& entry : report.*list) rows.emplace_back(text_of(entry.name), entry.*fields...);
    return rows;
  };
}

}  // namespace

void bind_writing(nb::module_& module) {
  using Report = QuantizeReport;
  nb::class_<ConvertOptions>(module, "Conversion")
      .def("__init__", make_conversion, "is_onnx"_a, "fp16"_a, "outputs"_a, "shapes"_a, "input_format"_a,
           "output_format"_a);
  nb::class_<QuantizeOptions>(module, "Quantization")
      .def("__init__", make_quantization, "mode"_a, "bits"_a, "is_signed"_a, "ranges"_a, "max_error"_a.none(), "keep"_a,
           "input_type"_a, "output_type"_a);
  nb::class_<Report>(module, "Report")
      .def_prop_ro("outputs", listed(&Report::outputs, &Report::Output::error))
      .def_prop_ro("nodes", listed(&Report::nodes, &Report::Node::bits))
      .def_prop_ro("byte_ports", listed(&Report::byte_ports, &Report::BytePort::scale, &Report::BytePort::zero_point))
      .def_prop_ro("notes", [](const Report& report) { return texts_of(report.notes); })
      .def_ro("were_held_out", &Report::were_held_out);
  module.def("convert", convert);
  module.def("quantize", quantize);
}

}  // namespace sporeling::python
