#include "formats/mindir/node.h"

#include <algorithm>
#include <cctype>

#include "formats/mindir/operators.h"

namespace sporeling::mindir {
namespace {

std::optional<double> enumerator_of(std::string_view text) {
  constexpr std::pair<std::string_view, double> kKnown[] = {{"nchw", 0}, {"ncdhw", 0}, {"nhwc", 1}, {"ndhwc", 1},
                                                            {"pad", 0},  {"same", 1},  {"valid", 2}};
  for (const auto& [name, number] : kKnown) {
    if (std::ranges::equal(text, name, [](unsigned char a, char b) { return std::tolower(a) == b; })) return number;
  }
  return std::nullopt;
}

}  // namespace

void set_text_option(Options& options, std::string_view name, std::string_view text) {
  options.set_text(name, text);
  if (const std::optional<double> number = enumerator_of(text)) options.set(name, {*number});
}

void read_operator(std::string_view type, size_t input_count, const InputReader& read_input, ms::Model& model,
                   ms::FileNode& node) {
  const ms::Translation* translation = ms::find_translation(translations(), type);
  if (translation == nullptr) ms::refuse_operator();
  const std::vector<std::string_view> parameters = ms::words_of(translation->layout);
  for (size_t i = 0; i < input_count; ++i)
    read_input(i, i >= parameters.size() || parameters[i] == "-" ? "" : parameters[i]);
  node.dialect = {.has_channels_last = node.options.flag("format") || node.options.flag("data_format"),
                  .has_exact_types = true};
  node.op = find_own_operator(translation->target.empty() ? type : translation->target);
  ms::translate(*translation, model, node);
}

}  // namespace sporeling::mindir
