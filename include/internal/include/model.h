#pragma once

#include <memory>

// The paths are relative, since programs reach this file from either of two include paths.
#include "../../nnacl/op_base.h"
#include "lite_utils.h"
#include "ms_tensor.h"

// The model of MindSpore Lite's runtime of 2020, which describes a file. `mindspore::Model` runs one.

using PrimitiveC = OpParameter;

// clang-format off
enum NodeType {
  NodeType_ValueNode, NodeType_Parameter, NodeType_CNode, NodeType_MIN = NodeType_ValueNode, NodeType_MAX = NodeType_CNode
};

/// The operators of the v0 schema.
enum KernelType : int {
  KernelType_Concat, KernelType_SoftMax, KernelType_Activation, KernelType_Conv2D, KernelType_FusedBatchNorm,
  KernelType_BatchNorm, KernelType_BiasAdd, KernelType_Pooling, KernelType_ROIPooling, KernelType_DepthwiseConv2D,
  KernelType_DeDepthwiseConv2D, KernelType_Resize, KernelType_DetectionPostProcess, KernelType_FullConnection,
  KernelType_Mean, KernelType_DeConv2D, KernelType_Scale, KernelType_Reshape, KernelType_Eltwise, KernelType_NetOutput,
  KernelType_Add, KernelType_Sub, KernelType_MatMul, KernelType_StridedSlice, KernelType_Power, KernelType_Slice,
  KernelType_Stack, KernelType_Mul, KernelType_RealDiv, KernelType_Pad, KernelType_Maximum, KernelType_Minimum,
  KernelType_PReLU, KernelType_LeakyReLU, KernelType_ArgMax, KernelType_ArgMin, KernelType_Exp, KernelType_Crop,
  KernelType_Range, KernelType_Rsqrt, KernelType_ExpandDims, KernelType_Tile, KernelType_Cast, KernelType_Shape,
  KernelType_Nchw2Nhwc, KernelType_Nhwc2Nchw, KernelType_QuantDTypeCast, KernelType_Split, KernelType_Permute,
  KernelType_FakeQuantWithMinMaxVars, KernelType_Equal, KernelType_Less, KernelType_Greater, KernelType_NotEqual,
  KernelType_LessEqual, KernelType_GreaterEqual, KernelType_Min, KernelType_Floor, KernelType_Abs, KernelType_Neg,
  KernelType_Cos, KernelType_Sin, KernelType_Sqrt, KernelType_Square, KernelType_Constant, KernelType_Log,
  KernelType_Tan, KernelType_Atan, KernelType_Asin, KernelType_Clip, KernelType_Transpose, KernelType_Squeeze,
  KernelType_Unsqueeze, KernelType_Upsample, KernelType_Dropout, KernelType_Broadcast, KernelType_BroadcastTo,
  KernelType_Lrn, KernelType_ZerosLike, KernelType_TopK, KernelType_SpaceToDepth, KernelType_SpaceToBatch,
  KernelType_SparseToDense, KernelType_ReverseSequence, KernelType_Rank, KernelType_Gather, KernelType_GatherNd,
  KernelType_Fill, KernelType_Elu, KernelType_DepthToSpace, KernelType_BatchToSpace, KernelType_AddN, KernelType_Ceil,
  KernelType_EmbeddingLookup, KernelType_EmbeddingLookupSparse, KernelType_FloorDiv, KernelType_FloorMod,
  KernelType_L2Norm, KernelType_LocalResponseNormalization, KernelType_MatrixDiag, KernelType_Reduce,
  KernelType_Reverse, KernelType_Round, KernelType_Select, KernelType_Scatter, KernelType_ScatterND,
  KernelType_ConstantOfShape, KernelType_Unique, KernelType_Unstack, KernelType_LogicalAnd, KernelType_LogicalOr,
  KernelType_LogicalXor, KernelType_LogicalNot, KernelType_OnnxInt8Quantize, KernelType_OnnxInt8Dequantize,
  KernelType_FakeQuantWithMinMax, KernelType_FakeQuantWithMinMaxPerChannel, KernelType_BatchNormFold,
  KernelType_MulFold, KernelType_AddFold, KernelType_SquaredDifference, KernelType_Flatten, KernelType_FlattenGrad,
  KernelType_TupleGetItem, KernelType_Div, KernelType_Where, KernelType_OneHot, KernelType_Lstm,
  KernelType_Conv2DGradFilter, KernelType_Conv2DGradInput, KernelType_PoolingGrad, KernelType_BNGrad,
  KernelType_BNGradInput, KernelType_ApplyMomentum, KernelType_BiasGrad, KernelType_SoftmaxCrossEntropy,
  KernelType_AddGrad, KernelType_SubGrad, KernelType_MulGrad, KernelType_DivGrad, KernelType_PowerGrad,
  KernelType_ActivationGrad, KernelType_PriorBox, KernelType_SpaceToBatchND, KernelType_Depend, KernelType_Return,
  KernelType_MakeTuple, KernelType_ToFormat, KernelType_Proposal, KernelType_Custom, KernelType_BlackBox,
  KernelType_NegGrad, KernelType_LogGrad, KernelType_BatchToSpaceND, KernelType_END
};

enum ActivationType {
  NO_ACTIVATION, RELU, SIGMOID, RELU6, ELU, LEAKY_RELU, ABS, RELU1, SOFTSIGN, SOFTPLUS, TANH, SELU, HSWISH, HSIGMOID,
  THRESHOLDRELU, LINEAR, UNKNOW
};

enum ReduceMode {
  ReduceMode_ReduceMean, ReduceMode_ReduceMax, ReduceMode_ReduceMin, ReduceMode_ReduceProd, ReduceMode_ReduceSum,
  ReduceMode_ReduceSumSquare, ReduceMode_ReduceASum,
  ReduceMode_MIN = ReduceMode_ReduceMean, ReduceMode_MAX = ReduceMode_ReduceASum
};
// clang-format on

struct Node {
  String name_;
  NodeType node_type_;
  PrimitiveC* primitive_;
  Uint32Vector input_indices_;  ///< Positions in `Model::all_tensors_`, as are the next.
  Uint32Vector output_indices_;
};

struct MS_API Model {
  /// From a `.ms` file of the v0 schema, which it copies. Null on failure, and otherwise the caller's to `delete`,
  /// which frees the nodes and tensors too.
  static Model* Import(const char* model_buf, size_t size);
  /// Releases `buf`. The rest stays valid.
  void Free();

  String name_;
  String version_;
  TensorPtrVector all_tensors_;
  Uint32Vector input_indices_;
  Uint32Vector output_indices_;
  NodePtrVector nodes_;
  char* buf = nullptr;

  // What those point into.
  std::shared_ptr<void> parts_;
  std::shared_ptr<void> buffer_;
};
