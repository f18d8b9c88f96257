#pragma once

#include "gpu/device_lowering.h"

namespace sporeling::gpu {

/// How the device runs one family of nodes.
struct Rule {
  /// The node's types are ones that kernels take, and of its tensors only a concatenation's operand can be empty.
  bool (*accepts)(const Graph& graph, const Node& node);
  /// Defines `value`, and perhaps some of its users too.
  void (*lower)(DeviceLowering& lowering, ValueId value);
  bool is_heavy = false;  ///< Worth a crossing on its own.
};

/// Null for a node that the CPU must run.
const Rule* rule_for(const Graph& graph, const Node& node);

extern const Rule kMovement;
extern const Rule kElementwise;
extern const Rule kMatMul;
extern const Rule kAttention;
extern const Rule kConvolution;
extern const Rule kPool;
extern const Rule kOverlap;
extern const Rule kSoftmax;
extern const Rule kNormalize;
extern const Rule kReduce;
extern const Rule kGather;
extern const Rule kResize;

inline bool gives_floats(const Node& node) { return node.type.dtype == DType::kF32; }

}  // namespace sporeling::gpu
