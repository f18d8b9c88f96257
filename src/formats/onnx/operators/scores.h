#pragma once

#include "formats/onnx/call.h"

// What the predictors of ai.onnx.ml share.

namespace sporeling::onnx {

/// In the order of the codes that TreeEnsemble gives them.
enum class PostTransform { kNone, kSoftmax, kLogistic, kSoftmaxOfNonzero };

PostTransform post_transform_of(const FileNode& node);

/// `scores` is [rows, targets].
ValueId transformed(const Composer& c, ValueId scores, PostTransform transform);

/// The first input as [rows, features].
ValueId feature_rows(const Call& call);

/// The attribute "classlabels_strings", or else the integers of the attribute `name`.
ValueId class_labels(const Call& call, std::string_view name);

/// Sets a classifier's labels and scores. One column of scores for two labels is the second's margin, or with
/// `is_probability` its probability.
ValueId classify(Call& call, ValueId scores, ValueId labels, bool is_probability);

}  // namespace sporeling::onnx
