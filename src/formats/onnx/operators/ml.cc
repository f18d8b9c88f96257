#include <array>
#include <cmath>
#include <string>

#include "formats/layers.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/operators/scores.h"
#include "ir/ops/tables.h"

namespace sporeling::onnx {
namespace {

ValueId reals(const Call& call, std::string_view name) { return call.list(DType::kF32, call.attributes().reals(name)); }

ValueId linear_scores(const Call& call, int64_t targets) {
  require(targets > 0, "it has ", targets, " targets");
  const ValueId weights = call.regroup(reals(call, "coefficients"), {targets, -1});
  const ValueId products = call.matmul_transposed(call.cast(feature_rows(call), DType::kF32), weights);
  return call.attributes().has("intercepts") ? call.add(products, reals(call, "intercepts")) : products;
}

/// "multi_class" tells how it was trained, and changes no score.
ValueId linear_classifier(Call& call) {
  const ValueId labels = class_labels(call, "classlabels_ints");
  const int64_t targets = call.length(call.attributes().has("intercepts") ? reals(call, "intercepts") : labels);
  return classify(call, linear_scores(call, targets), labels, false);
}

ValueId linear_regressor(Call& call) {
  return transformed(call, linear_scores(call, call.attributes().integer("targets", 1)),
                     post_transform_of(call.node()));
}

ValueId scaler(Call& call) {
  const ValueId x = call.cast(call.input(0), DType::kF32);
  const ValueId moved = call.attributes().has("offset") ? call.sub(x, reals(call, "offset")) : x;
  return call.attributes().has("scale") ? call.mul(moved, reals(call, "scale")) : moved;
}

/// Zero stands for the largest element.
int norm_order_of(const FileNode& node) {
  return choose<int>(node.attributes, "norm", {{"MAX", 0}, {"L1", 1}, {"L2", 2}});
}

ValueId normalizer(Call& call) {
  const ValueId x = call.cast(call.input(0), DType::kF32);
  const int order = norm_order_of(call.node());
  const ValueId terms = order == 0 ? x : order == 1 ? call.unary(UnaryKind::kAbs, x) : call.mul(x, x);
  const ValueId total = call.reduce(order == 0 ? ReduceKind::kMax : ReduceKind::kSum, terms, {call.rank(x) - 1});
  return call.select(call.equal(total, call.scalar_like(x, 0)), x,
                     call.div(x, order == 2 ? call.unary(UnaryKind::kSqrt, total) : total));
}

ValueId binarizer(Call& call) {
  const ValueId x = call.widened(call.input(0));
  return call.cast(call.less(call.scalar_like(x, call.attributes().real("threshold", 0)), x),
                   call.dtype(call.input(0)));
}

ValueId imputer(Call& call) {
  const ValueId x = call.input(0);
  const Attributes& attributes = call.attributes();
  const bool has_reals = attributes.has("imputed_value_floats");
  const ValueId fills = has_reals ? reals(call, "imputed_value_floats")
                                  : call.builder().integers(attributes.integers("imputed_value_int64s"));
  const float sought = attributes.real("replaced_value_float", 0);
  const ValueId number = has_reals
                             ? call.scalar_like(x, sought)
                             : call.cast(call.integer(attributes.integer("replaced_value_int64", 0)), call.dtype(x));
  return call.select(std::isnan(sought) && has_reals ? call.unary(UnaryKind::kIsNan, x) : call.equal(x, number),
                     call.cast(fills, call.dtype(x)), x);
}

ValueId extract_features(Call& call) {
  const ValueId x = call.rank(call.input(0)) == 1 ? feature_rows(call) : call.input(0);
  return call.gather(x, call.flat(call.input(1)), call.rank(x) - 1);
}

ValueId join_features(Call& call) {
  const std::vector<int64_t> widths = call.attributes().integers("inputdimensions");
  std::vector<ValueId> parts = call.all_inputs();
  require(widths.size() == parts.size(), "it has ", widths.size(), " inputdimensions for ", parts.size(), " inputs");
  for (size_t i = 0; i < parts.size(); ++i) {
    const ValueId rows = call.flatten(call.cast(parts[i], DType::kF32), call.rank(parts[i]) > 1 ? 1 : 0);
    parts[i] = call.fitted(rows, 1, call.integers({widths[i]}));
  }
  return call.concatenate(parts, 1);
}

ValueId position_among(const Call& call, ValueId x, ValueId keys) {
  const bool widens = call.dtype(keys) == DType::kI64 && call.dtype(x) != DType::kString;
  return call.emit(Find(call.builder()[keys].value->tensor()), {widens ? call.cast(x, DType::kI64) : x});
}

/// The attribute `prefix` + "_strings", "_int64s", "_floats" or "_tensor", whichever there is.
ValueId typed_list(const Call& call, std::string_view prefix) {
  const Attributes& attributes = call.attributes();
  if (const std::string name = concat(prefix, "_strings"); attributes.has(name)) return call.strings_attribute(name);
  if (const std::string name = concat(prefix, "_floats"); attributes.has(name)) return reals(call, name);
  if (const std::string name = concat(prefix, "_tensor"); attributes.has(name))
    return call.flat(call.tensor_attribute(name));
  return call.builder().integers(attributes.integers(concat(prefix, "_int64s")));
}

ValueId look_up(const Call& call, ValueId keys, ValueId values) {
  const Attributes& attributes = call.attributes();
  require(call.length(keys) == call.length(values), "it has ", call.length(keys), " keys and ", call.length(values),
          " values");
  const DType dtype = call.dtype(values);
  ValueId fallback = is_float(dtype) ? call.scalar_like(values, attributes.real("default_float", -0.0F))
                                     : call.integer(attributes.integer("default_int64", -1));
  if (dtype == DType::kString) fallback = call.strings(std::array{attributes.text("default_string", "_Unused")});
  if (attributes.has("default_tensor")) fallback = call.tensor_attribute("default_tensor");
  return call.gather(call.join({values, call.flat(call.cast(fallback, dtype))}),
                     position_among(call, call.input(0), keys));
}

/// Maps either way, as the input's type says.
ValueId between(const Call& call, ValueId strings, ValueId integers) {
  return call.dtype(call.input(0)) == DType::kString ? look_up(call, strings, integers)
                                                     : look_up(call, integers, strings);
}

ValueId label_encoder(Call& call) {
  if (call.opset() > 1) return look_up(call, typed_list(call, "keys"), typed_list(call, "values"));
  const ValueId classes = call.strings_attribute("classes_strings");
  return between(call, classes, call.iota(call.extent(classes, 0)));
}

ValueId category_mapper(Call& call) {
  return between(call, call.strings_attribute("cats_strings"),
                 call.builder().integers(call.attributes().integers("cats_int64s")));
}

ValueId one_hot_encoder(Call& call) {
  const ValueId keys = typed_list(call, "cats");
  ValueId positions = position_among(call, call.input(0), keys);
  // Without "zeros" an unknown category is an error, as an index out of range is.
  if (!call.attributes().flag("zeros", true)) positions = call.gather(call.iota(call.extent(keys, 0)), positions);
  return call.cast(is_hot(call, positions, call.extent(keys, 0), call.rank(positions)), DType::kF32);
}

/// The API has no maps, so the scores stay a matrix with a column for each label.
ValueId zip_map(Call& call) { return call.input(0); }

constexpr Operator kOperators[] = {
    {"ArrayFeatureExtractor", 2, extract_features},
    {"Binarizer", 1, binarizer, "threshold"},
    {"CategoryMapper", 1, category_mapper, "cats_int64s cats_strings default_int64 default_string"},
    {"FeatureVectorizer", kAnyCount, join_features, "inputdimensions"},
    {"Imputer", 1, imputer, "imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64"},
    {"LabelEncoder", 1, label_encoder,
     "classes_strings default_float default_int64 default_string default_tensor keys_floats keys_int64s keys_strings "
     "keys_tensor values_floats values_int64s values_strings values_tensor"},
    {"LinearClassifier", 1, linear_classifier,
     "classlabels_ints classlabels_strings coefficients intercepts multi_class post_transform",
     screen_by<post_transform_of>},
    {"LinearRegressor", 1, linear_regressor, "coefficients intercepts post_transform targets",
     screen_by<post_transform_of>},
    {"Normalizer", 1, normalizer, "norm", screen_by<norm_order_of>},
    {"OneHotEncoder", 1, one_hot_encoder, "cats_int64s cats_strings zeros"},
    {"Scaler", 1, scaler, "offset scale"},
    {"ZipMap", 1, zip_map, "classlabels_int64s classlabels_strings"},
};

}  // namespace

std::span<const Operator> ml_operators() { return kOperators; }

}  // namespace sporeling::onnx
