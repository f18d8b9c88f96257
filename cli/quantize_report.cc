#include "quantize_report.h"

#include "table.h"
#include "text.h"

namespace sporeling::cli {

namespace {

std::string errors_of(const QuantizeReport& report, bool are_made_up) {
  if (report.outputs.empty()) return "";
  std::vector<Row> rows = {{"", "Whole", "Worst channel"}};
  for (const auto& [name, error, worst] : report.outputs)
    rows.push_back({name, text("{:.1e}", error), text("{:.1e}", worst)});
  const std::string count = report.measured_samples == 1 ? "1 batch" : text("{} batches", report.measured_samples);
  const std::string samples = are_made_up ? "made-up inputs, which may say little of real ones"
                              : report.were_held_out
                                  ? text("{} that it did not calibrate on", count)
                                  : text("the {} that it calibrated on; from 4 on, some are held out", count);
  return text("\nRelative L2 error, on {}\n{}", samples, table(std::move(rows), "<>>", "  "));
}

/// Quoted, and not to be taken for a formula.
std::string csv_text(const std::string& name) {
  std::string field = name.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char letter : printable(name)) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

}  // namespace

std::string quantize_report(const QuantizeReport& report, bool are_made_up) {
  std::vector<Row> kept;
  for (const QuantizeReport::Node& node : report.nodes) {
    if (node.bits == 0) kept.push_back({node.name});
  }
  std::vector<Row> ports;
  ports.reserve(report.byte_ports.size());
  for (const auto& [name, scale, zero_point] : report.byte_ports)
    ports.push_back({name, text("{} * (element - {})", static_cast<float>(scale), zero_point)});
  return errors_of(report, are_made_up) +
         text("\nQuantized {}, and kept {} in float\n{}", counted(report.nodes.size() - kept.size(), "node"),
              kept.size(), table(kept, "<", "  ")) +
         (ports.empty() ? "" : text("\nBytes stand for\n{}", table(ports, "<<", "  ")));
}

std::string nodes_as_csv(const QuantizeReport& report) {
  std::string csv = "node,bits,weight_error\n";
  for (const auto& [name, bits, error] : report.nodes)
    csv += text("{},{},{:.3e}\n", csv_text(name), bits != 0 ? bits : 32, bits != 0 ? error : 0);
  return csv;
}

}  // namespace sporeling::cli
