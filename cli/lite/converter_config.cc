#include "converter_config.h"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "../paths.h"
#include "../text.h"
#include "../weight_type.h"
#include "include/sporeling/text_files.h"

namespace sporeling::cli {

namespace {

using Mode = QuantizeOptions::Mode;

/// The entries of a file, each of which can be taken once.
class Entries {
 public:
  explicit Entries(const std::string& path) : path_(path) { check(ReadConfig(path, &config_)); }

  Entries& in(std::string section) {
    section_ = std::move(section);
    return *this;
  }

  /// Empty if there is none. Quotes mean nothing in this format.
  std::string take(const std::string& key) {
    key_ = key;
    std::string value = std::exchange(config_[section_][key], "");
    std::erase(value, '"');
    return value;
  }

  /// Its place among `choices`, of which the first is the default.
  size_t choice(const std::string& key, const std::vector<std::string>& choices) {
    const std::string value = take(key);
    const auto is_named = [&](const std::string& each) { return strcasecmp(each.c_str(), value.c_str()) == 0; };
    const size_t place = value.empty() ? 0 : std::ranges::find_if(choices, is_named) - choices.begin();
    if (place == choices.size()) refuse(text("must be {}, not {}", join(choices, " or "), quote(value)));
    return place;
  }

  bool flag(const std::string& key, bool fallback) {
    return fallback ? choice(key, {"true", "false"}) == 0 : choice(key, {"false", "true"}) == 1;
  }

  /// Separated by commas, and perhaps in brackets.
  std::vector<std::string> list(const std::string& key) {
    std::vector<std::string> items;
    const std::string value = take(key);
    const std::string_view inner =
        value.starts_with('[') && value.ends_with(']') ? std::string_view(value).substr(1, value.size() - 2) : value;
    for (size_t first = 0; first < inner.size();) {
      const size_t end = std::min(inner.find(',', first), inner.size());
      std::string item(inner.substr(first, end - first));
      item.erase(item.find_last_not_of(' ') + 1).erase(0, item.find_first_not_of(' '));
      if (!item.empty()) items.push_back(item);
      first = end + 1;
    }
    return items;
  }

  template <typename T>
  std::vector<T> numbers(const std::string& key, T least, T most) {
    std::vector<T> values;
    for (const std::string& item : list(key)) {
      T& value = values.emplace_back();
      const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), value);
      if (error != std::errc() || end != item.data() + item.size() || !(value >= least && value <= most))
        refuse(text("must be a number from {} to {}, not {}", least, most, quote(item)));
    }
    return values;
  }

  template <typename T>
  T number(const std::string& key, T fallback, T least, T most) {
    const std::vector<T> values = numbers(key, least, most);
    if (values.size() > 1) refuse("must be one number");
    return values.empty() ? fallback : values[0];
  }

  /// Of the latest key.
  [[noreturn]] void refuse(std::string_view cause) const {
    fail("{} in [{}] of {} {}", quote(key_), printable(section_), quote(path_), cause);
  }

  void require_all_taken() {
    for (const auto& [section, entries] : config_) {
      for (const auto& [key, value] : entries) {
        section_ = section;
        key_ = key;
        if (!value.empty()) refuse("is unknown or not supported: correct it or remove it");
      }
    }
  }

 private:
  std::string path_;
  Config config_;
  std::string section_;
  std::string key_;
};

/// Each mode's section is read in any case, as files keep those of the others.
void read_modes(Entries& entries, int bits, QuantizeOptions& options) {
  for (const auto& [section, mode] :
       {std::pair("weight_quant_param", Mode::kWeight), std::pair("full_quant_param", Mode::kFull)}) {
    const bool per_channel = entries.in(section).flag("per_channel", true);
    const bool corrects = entries.flag("bias_correction", true);
    if (mode != options.mode) continue;
    options.per_channel = per_channel;
    options.bias_correction = corrects;
  }
  options.calibration = static_cast<QuantizeOptions::Calibration>(
      entries.choice("activation_quant_method", {"MAX_MIN", "KL", "REMOVAL_OUTLIER"}));
  entries.in("weight_quant_param").choice("dequant_strategy", {"DEFAULT", "ON_THE_FLY"});
  entries.choice("quant_strategy", {"MAX_MIN"});
  if (entries.in("dynamic_quant_param").choice("quant_strategy", {"ALWC", "ACWL"}) == 1 &&
      options.mode == Mode::kDynamic) {
    options.per_row = true;
    options.per_channel = false;
  }
  const double weight_error = entries.in("mixed_bit_weight_quant_param").number("init_scale", 0.02, 1e-6, 1.0);
  const bool tunes = entries.flag("auto_tune", false);
  options.weight_type = weight_type(bits != 0 ? bits : 7, options.mode);
  if (bits != 0) return;
  constexpr double kTunedError = 0.1;
  options.weight_error = weight_error;
  if (tunes) options.max_error = kTunedError;
}

void read_calibration(Entries& entries, SampleSource& source) {
  for (std::string& item : entries.in("data_preprocess_param").list("calibrate_path")) {
    // Names have colons more often than paths do.
    if (const size_t colon = item.rfind(':'); colon != item.npos) item[colon] = '=';
    source.paths.push_back(item);
  }
  source.most_files = entries.number<int64_t>("calibrate_size", source.most_files, 1, 65535);
  entries.choice("input_type", {"BIN", "IMAGE"});
  Preparation& preparation = source.preparation;
  preparation.is_bgr = entries.choice("image_to_format", {"RGB", "GRAY", "BGR"}) == 2;
  preparation.scale = 1;
  preparation.mean = entries.numbers("normalize_mean", -1e30F, 1e30F);
  preparation.deviation = entries.numbers("normalize_std", 1e-30F, 1e30F);
  preparation.interpolation = std::array{
      "opencv-linear", "nearest", "opencv-cubic"}[entries.choice("resize_method", {"LINEAR", "NEAREST", "CUBIC"})];
  for (const auto& [name, sides] :
       {std::pair("resize", &preparation.size), std::pair("center_crop", &preparation.crop)}) {
    *sides = {entries.number(text("{}_height", name), 0, 1, 65535),
              entries.number(text("{}_width", name), 0, 1, 65535)};
    if (std::ranges::count(*sides, 0) == 1) entries.refuse("and the height must be given together");
    std::erase(*sides, 0);
  }
}

}  // namespace

void read_converter_config(const std::string& path, ConvertJob& job) {
  Entries entries(path);
  // Nothing is fused in a file, and a quantized source stays so.
  entries.in("registry").take("disable_fusion");
  entries.take("fusion_blacklists");
  entries.in("transform_quant_param").choice("export_precision_mode", {"QUANT"});

  QuantizeOptions options;
  const size_t type = entries.in("common_quant_param")
                          .choice("quant_type", {"QUANT_NONE", "WEIGHT_QUANT", "DYNAMIC_QUANT", "FULL_QUANT"});
  options.mode = static_cast<Mode>(std::max<size_t>(type, 1) - 1);
  const int bits =
      entries.number("bit_num", 8, options.mode == Mode::kWeight ? 0 : 1, options.mode == Mode::kWeight ? 16 : 8);
  if (!entries.flag("enable_encode", true) && bits != 8 && bits != 16)
    entries.refuse("must be true unless bit_num is 8 or 16");
  options.least_weights = entries.number("min_quant_weight_size", 0, 0, INT32_MAX);
  const int channels = entries.number("min_quant_weight_channel", 16, 0, 65535);
  if (options.mode != Mode::kFull) options.least_channels = channels + 1;
  options.skipped_nodes = entries.list("skip_quant_node");
  const std::string folder = entries.take("debug_info_save_path");
  entries.take("workspace");
  read_modes(entries, bits, options);
  read_calibration(entries, job.calibration);
  entries.require_all_taken();
  if (type == 0) return;
  if (options.mode == Mode::kFull && job.calibration.paths.empty())
    fail("FULL_QUANT needs 'calibrate_path' in [data_preprocess_param] of {}", quote(path));
  job.quantization = options;
  job.compares = job.compares || (options.max_error && job.calibration.paths.empty());
  if (folder.empty()) return;
  std::filesystem::create_directories(path_of(folder));
  job.nodes_file = folder + "/quantized_nodes.csv";
}

}  // namespace sporeling::cli
