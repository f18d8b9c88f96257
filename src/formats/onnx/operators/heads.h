#pragma once

#include "ir/composer.h"

// What the attention operators share. Queries, keys and values are [batch, heads, positions, size], and any optional
// value may be `kNoValue`.

namespace sporeling::onnx {

/// From [batch, positions, heads * size], and back.
ValueId split_heads(const Composer& c, ValueId x, int64_t heads);
ValueId merge_heads(const Composer& c, ValueId x);
/// Keys or values, with each head repeated to match the queries'.
ValueId share_heads(const Composer& c, ValueId x, ValueId queries);
/// `x` after the optional `past`.
ValueId after_past(const Composer& c, ValueId past, ValueId x);

/// A `scale` of zero stands for one over the root of the size.
ValueId attention_scores(const Composer& c, ValueId queries, ValueId keys, double scale);
/// Bounded softly by `cap`, if that is positive.
ValueId soft_capped(const Composer& c, ValueId scores, double cap);
/// The values, weighted by the softmax of the scores and the optional bias.
ValueId attend(const Composer& c, ValueId queries, ValueId scores, ValueId bias, ValueId values);

/// `bias`, or zero if there is none, with minus infinity wherever `is_seen` is false.
ValueId masked(const Composer& c, ValueId bias, ValueId is_seen, DType dtype);
/// [1, 1, queries, keys]: whether a key comes no later than a query, if the first query comes after `offset` keys.
ValueId is_causal(const Composer& c, ValueId queries, ValueId keys, ValueId offset);

/// Turns pairs of elements by angles whose cosines and sines are [batch, positions, pairs]. The rest stay.
ValueId rotate_pairs(const Composer& c, ValueId x, ValueId cosines, ValueId sines, bool is_interleaved);

}  // namespace sporeling::onnx
