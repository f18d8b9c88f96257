#include <algorithm>

#include "formats/mindir/operators.h"

namespace sporeling::mindir {
namespace {

using ms::Activation;
using ms::Draft;
using ms::Reduction;

/// Gives the option `to` the value of `from`, if the node has that.
void copy(Draft& draft, std::string_view from, std::string_view to) {
  if (draft.options().has(from)) draft.options().set(to, draft.options().list(from));
}

template <Activation kKind>
void activation(Draft& draft) {
  draft.options().set("activation_type", {static_cast<double>(kKind)});
}

void tanh_gelu(Draft& draft) {
  activation<Activation::kGelu>(draft);
  draft.options().set("approximate", {1});
}

template <Reduction kKind>
void reduction(Draft& draft) {
  draft.options().set("mode", {static_cast<double>(kKind)});
}

template <int kTranspose>
void product(Draft& draft) {
  draft.options().set("transpose_b", {kTranspose});
}

void convolution(Draft& draft) {
  Options& options = draft.options();
  copy(draft, "strides", "stride");
  copy(draft, "dilations", "dilation");
  if (!options.has("group")) options.set("group", {std::max(options.real("groups"), 1.0)});
  if (options.integer("pad_mode") == 0 && options.list("pad").size() > 1) copy(draft, "pad", "pad_list");
}

void pool(Draft& draft) {
  copy(draft, "ksize", "kernel_size");
  copy(draft, "padding", "pad_mode");
  copy(draft, "pad_list", "pad");
  copy(draft, "ceil_mode", "round_mode");
  copy(draft, "count_include_pad", "counts_padding");
  require_support(!draft.options().flag("divisor_override"), "its divisor_override is not supported");
}

/// In early releases the type was an attribute, or only that of the result.
void cast(Draft& draft) {
  if (draft.input_count() == 1) draft.become("Depend");
}

void reduced_loss(Draft& draft) {
  const std::string_view name = draft.options().text("reduction");
  if (!name.empty()) draft.options().set("reduction", {name == "sum" ? 0.0 : name == "mean" ? 1 : 2});
}

void elu_gradient(Draft& draft) {
  activation<Activation::kElu>(draft);
  draft.options().set("alpha", {1});
}

void group_norm(Draft& draft) { copy(draft, "eps", "epsilon"); }

void layer_norm(Draft& draft) {
  const auto axis = -static_cast<double>(draft.options().list("normalized_shape").size());
  draft.options().set("begin_norm_axis", {axis});
  draft.options().set("begin_params_axis", {axis});
}

void last_axis(Draft& draft) { draft.options().set("axis", {-1}); }

void fill(Draft& draft) {
  // The first input is the type, which the result declares.
  if (draft.input_count() == 3) draft.inputs().erase(draft.inputs().begin());
}

void mirror_pad(Draft& draft) {
  draft.options().set("padding_mode", {draft.options().text("mode") == "SYMMETRIC" ? 2.0 : 1});
}

template <int kMethod>
void resize(Draft& draft) {
  Options& options = draft.options();
  const bool is_centred = options.flag("half_pixel_centers");
  options.set("method", {kMethod});
  options.set("coordinate_transform_mode", {options.flag("align_corners") ? 1.0 : is_centred ? 2 : 0});
  options.set("nearest_mode", {is_centred ? 2.0 : 0});
  options.set("cubic_coeff", {is_centred ? -0.5 : -0.75});
  options.set("exclude_outside", {is_centred && kMethod == 2 ? 1.0 : 0});
}

void crop_and_resize(Draft& draft) {
  const std::string_view method = draft.options().text("method");
  require_support(method == "bilinear" || method == "nearest", "the method '", method, "' is not supported");
  draft.options().set("method", {method == "nearest" ? 1.0 : 0});
}

constexpr std::string_view kReduction = "- - keep_dims skip_mode";
constexpr std::string_view kResize = "- - align_corners half_pixel_centers";

constexpr ms::Translation kTranslations[] = {
    {"ACos"},
    {"Abs"},
    {"AdaptiveAvgPool2D"},
    {"Add", "AddFusion"},
    {"AddExt", {}, "- - alpha"},
    {"AddN"},
    {"AddScalar", "AddExt", "- - alpha"},
    {"ArgMaxWithValue", "ArgMaxFusion", "- axis keep_dims"},
    {"ArgMinWithValue", "ArgMinFusion", "- axis keep_dims"},
    {"Argmax", "ArgMaxFusion", "- axis output_type"},
    {"Argmin", "ArgMinFusion", "- axis output_type"},
    {"Asin"},
    {"Atan"},
    {"AvgPool", "AvgPoolFusion", "- kernel_size strides pad_mode data_format", {}, pool},
    {"AvgPool3D", "AvgPoolFusion", {}, {}, pool},
    {"BatchMatMul", "MatMulFusion", "- - transpose_a transpose_b"},
    {"BatchNorm", "FusedBatchNorm", "- - - - - is_training epsilon momentum data_format"},
    {"BatchToSpace"},
    {"BatchToSpaceND"},
    {"BiasAdd", {}, "- - data_format"},
    {"BoolNot", "LogicalNot"},
    {"BroadcastTo"},
    {"Call"},
    {"Cast", {}, {}, {}, cast},
    {"Ceil"},
    {"ClampScalar"},
    {"ClampTensor", "ClampScalar"},
    {"Concat", {}, "- axis"},
    {"Contiguous", "Identity"},
    {"Conv2D", "Conv2DFusion", {}, {}, convolution},
    {"Conv2DBackpropInput", "Conv2DTranspose", {}, {}, convolution},
    {"Conv2DTranspose", {}, {}, {}, convolution},
    {"Conv3D", "Conv2DFusion", {}, {}, convolution},
    {"Cos"},
    {"Cosh"},
    {"CropAndResize", {}, {}, {}, crop_and_resize},
    {"CumSum", {}, "- - exclusive reverse", "axis"},
    {"Dense", "MatMulFusion", {}, {}, product<1>},
    {"DepthToSpace"},
    {"Div", "DivFusion"},
    {"Divs", "DivFusion"},
    {"Elu", {}, "- alpha"},
    {"Embedding", {}, "- - padding_idx max_norm norm_type scale_grad_by_freq"},
    {"Equal"},
    {"Erf"},
    {"Exp", "ExpFusion"},
    {"ExpandDims", {}, {}, "axis"},
    {"ExpandDimsView", "ExpandDims"},
    {"FastGeLU"},
    {"Fill", "FillV2", {}, {}, fill},
    {"FillV2"},
    {"Flatten"},
    {"Floor"},
    {"FloorDiv"},
    {"FloorMod"},
    {"GLU", {}, "- axis"},
    {"Gather", {}, "- - - batch_dims", "- axis"},
    {"GatherD"},
    {"GatherNd"},
    {"GatherV2", "Gather"},
    {"GeLU", "Activation", {}, {}, tanh_gelu},
    {"GeluExt", "Activation", "- approximate", {}, activation<Activation::kGelu>},
    {"Greater"},
    {"GreaterEqual"},
    {"GroupNorm", "GroupNormFusion", "- num_groups - - eps", {}, group_norm},
    {"HSigmoid", "Activation", {}, {}, activation<Activation::kHardSigmoid>},
    {"HSwish", "Activation", {}, {}, activation<Activation::kHardSwish>},
    {"Identity"},
    {"IsFinite"},
    {"IsNan"},
    {"L2Normalize", "L2NormalizeFusion"},
    {"LRN"},
    {"LSTM"},
    {"LayerNorm", "LayerNormFusion", "- - - begin_norm_axis begin_params_axis epsilon"},
    {"LayerNormExt", "LayerNormFusion", "- normalized_shape - - epsilon", {}, layer_norm},
    {"LeakyReLUExt", "LeakyRelu", "- negative_slope"},
    {"Less"},
    {"LessEqual"},
    {"Log"},
    {"Log1p"},
    {"LogSoftmax", {}, "- axis"},
    {"LogicalAnd"},
    {"LogicalNot"},
    {"LogicalOr"},
    {"MakeTuple"},
    {"MaskedFill"},
    {"MatMul", "MatMulFusion", "- - transpose_a transpose_b"},
    {"MatMulExt", "MatMulFusion", {}, {}, product<0>},
    {"MaxPool", "MaxPoolFusion", {}, {}, pool},
    {"MaxPool3D", "MaxPoolFusion", {}, {}, pool},
    {"Maximum"},
    {"MeanExt", "ReduceFusion", "- - keep_dims dtype", {}, reduction<Reduction::kMean>},
    {"Minimum"},
    {"MirrorPad", "PadFusion", {}, {}, mirror_pad},
    {"Mish"},
    {"Mod"},
    {"Mul", "MulFusion"},
    {"Muls", "MulFusion"},
    {"Neg"},
    {"NotEqual"},
    {"OneHot", {}, "- - - - axis"},
    {"Ones", {}, "- dtype"},
    {"OnesLike"},
    {"PReLU", "PReLUFusion"},
    {"Pad", "PadFusion"},
    {"PadV3"},
    {"Partial", "PartialFusion"},
    {"Pow", "PowFusion"},
    {"PowTensorScalar", "PowFusion"},
    {"ProdExt", "ReduceFusion", "- - keep_dims dtype", {}, reduction<Reduction::kProduct>},
    {"Range", {}, "- - - maxlen"},
    {"ReLU", "Activation", {}, {}, activation<Activation::kRelu>},
    {"ReLU6", "Activation", {}, {}, activation<Activation::kRelu6>},
    {"RealDiv"},
    {"RealMakeTuple", "MakeTuple"},
    {"RealTupleGetItem", "TupleGetItem"},
    {"Reciprocal"},
    {"ReduceAll", "ReduceFusion", kReduction, "axis", reduction<Reduction::kAll>},
    {"ReduceAny", "ReduceFusion", kReduction, "axis", reduction<Reduction::kMax>},
    {"ReduceMax", "ReduceFusion", kReduction, "axis", reduction<Reduction::kMax>},
    {"ReduceMean", "ReduceFusion", kReduction, "axis", reduction<Reduction::kMean>},
    {"ReduceMin", "ReduceFusion", kReduction, "axis", reduction<Reduction::kMin>},
    {"ReduceProd", "ReduceFusion", kReduction, "axis", reduction<Reduction::kProduct>},
    {"ReduceSum", "ReduceFusion", kReduction, "axis", reduction<Reduction::kSum>},
    {"RemainderTensorScalar", "FloorMod"},
    {"RemainderTensorTensor", "FloorMod"},
    {"Reshape", {}, {}, "shape"},
    {"ResizeBicubic", "Resize", kResize, {}, resize<2>},
    {"ResizeBilinear", "Resize", {}, "size", resize<0>},
    {"ResizeBilinearV2", "Resize", kResize, {}, resize<0>},
    {"ResizeNearestNeighbor", "Resize", kResize, "size", resize<1>},
    {"ResizeNearestNeighborV2", "Resize", kResize, {}, resize<1>},
    {"ReverseSequence"},
    {"ReverseV2"},
    {"RmsNorm", {}, "- - epsilon"},
    {"Round", "Rint", "- decimals"},
    {"Rsqrt"},
    {"ScalarAdd", "AddFusion"},
    {"ScalarCast", "Cast"},
    {"ScalarDiv", "DivFusion"},
    {"ScalarEq", "Equal"},
    {"ScalarFloorDiv", "FloorDiv"},
    {"ScalarGe", "GreaterEqual"},
    {"ScalarGt", "Greater"},
    {"ScalarLe", "LessEqual"},
    {"ScalarLt", "Less"},
    {"ScalarMod", "FloorMod"},
    {"ScalarMul", "MulFusion"},
    {"ScalarSub", "SubFusion"},
    {"ScalarToTensor", "Identity", "- dtype"},
    {"ScatterNd"},
    {"SeLU", "Activation", {}, {}, activation<Activation::kSelu>},
    {"Select", "Where"},
    {"SelectExtView", {}, "- dim"},
    {"Shape", "ShapeTuple"},
    {"SiLU", "Activation", {}, {}, activation<Activation::kSwish>},
    {"Sigmoid", "Activation", {}, {}, activation<Activation::kSigmoid>},
    {"Sign", "Activation", {}, {}, activation<Activation::kSign>},
    {"Sin"},
    {"Sinh"},
    {"Slice", "SliceFusion", {}, "begin size"},
    {"SliceExt", {}, "- dim"},
    {"SliceExtView", "SliceExt", "- dim"},
    {"Softmax", {}, "- axis"},
    {"Softplus", "Activation", {}, {}, activation<Activation::kSoftplus>},
    {"Softsign", "Activation", {}, {}, activation<Activation::kSoftsign>},
    {"SpaceToBatch"},
    {"SpaceToBatchND"},
    {"SpaceToDepth"},
    {"Split", {}, "- axis output_num"},
    {"SplitWithSize", "Split", "- - axis"},
    {"Sqrt"},
    {"Square"},
    {"SquaredDifference"},
    {"Squeeze"},
    {"Stack"},
    {"StackExt", "Stack", "- axis"},
    {"StopGradient", "Identity"},
    {"StridedSlice",
     {},
     "- - - - begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask",
     "begin end strides"},
    {"Sub", "SubFusion"},
    {"SubExt", {}, "- - alpha"},
    {"SubScalar", "SubExt", "- - alpha"},
    {"SumExt", "ReduceFusion", "- - keep_dims dtype", {}, reduction<Reduction::kSum>},
    {"Switch"},
    {"Tan"},
    {"Tanh", "Activation", {}, {}, activation<Activation::kTanh>},
    {"TensorAdd", "AddFusion"},
    {"TensorScatterAdd"},
    {"TensorScatterElements", {}, "- - - axis reduce"},
    {"TensorScatterUpdate", "ScatterNdUpdate"},
    {"TensorShape", "Shape"},
    {"TensorToScalar"},
    {"TensorToTuple"},
    {"Tile", "TileFusion", {}, "multiples"},
    {"TopK", "TopKFusion", {}, "k", last_axis},
    {"Transpose", {}, {}, "perm"},
    {"TransposeExtView", {}, "- dim0 dim1"},
    {"TransposeView", "Transpose"},
    {"Tril", {}, {}, "diagonal"},
    {"Triu", {}, {}, "diagonal"},
    {"TupleGetItem"},
    {"TupleToTensor", "Identity", "- dtype"},
    {"Unique"},
    {"UnsortedSegmentSum"},
    {"Unstack"},
    {"View", "Reshape"},
    {"Zeros", {}, "- dtype"},
    {"ZerosLike"},
    // For training.
    {"AbsGrad"},
    {"Adam"},
    {"AdamWeightDecay"},
    {"ApplyMomentum"},
    {"Assign"},
    {"AssignAdd"},
    {"AvgPoolGrad", {}, "- - - kernel_size strides pad_mode data_format", {}, pool},
    {"BatchNormGrad", {}, "- - - - - - is_training epsilon data_format"},
    {"BiasAddGrad", {}, "- data_format"},
    {"BinaryCrossEntropy", {}, "- - - reduction", {}, reduced_loss},
    {"BinaryCrossEntropyGrad", {}, "- - - - reduction", {}, reduced_loss},
    {"Conv2DBackpropFilter", "Conv2DBackpropFilterFusion", {}, {}, convolution},
    {"Dropout", {}, "- keep_prob seed seed2"},
    {"DropoutGrad"},
    {"EluGrad", "ActivationGrad", {}, {}, elu_gradient},
    {"GeLUGrad", "ActivationGrad", {}, {}, tanh_gelu},
    {"HSigmoidGrad", "ActivationGrad", {}, {}, activation<Activation::kHardSigmoid>},
    {"HSwishGrad", "ActivationGrad", {}, {}, activation<Activation::kHardSwish>},
    {"LSTMGrad"},
    {"LayerNormGrad", {}, "- - - - - begin_norm_axis begin_params_axis"},
    {"MaxPoolGrad", {}, {}, {}, pool},
    {"MaximumGrad", {}, "- - - grad_x grad_y"},
    {"MinimumGrad", {}, "- - - grad_x grad_y"},
    {"ReLU6Grad", "ActivationGrad", {}, {}, activation<Activation::kRelu6>},
    {"ReluGrad", "ActivationGrad", {}, {}, activation<Activation::kRelu>},
    {"RsqrtGrad"},
    {"SGD"},
    {"SiLUGrad", "ActivationGrad", {}, {}, activation<Activation::kSwish>},
    {"SigmoidCrossEntropyWithLogits"},
    {"SigmoidCrossEntropyWithLogitsGrad"},
    {"SigmoidGrad", "ActivationGrad", {}, {}, activation<Activation::kSigmoid>},
    {"SoftmaxCrossEntropyWithLogits"},
    {"SparseSoftmaxCrossEntropyWithLogits"},
    {"SqrtGrad"},
    {"StridedSliceGrad"},
    {"TanhGrad", "ActivationGrad", {}, {}, activation<Activation::kTanh>},
    {"TensorMove", "Identity"},
    {"list_getitem", "TupleGetItem"},
    {"make_list", "MakeTuple"},
    {"switch_layer", "SwitchLayer"},
};

}  // namespace

std::span<const ms::Translation> translations() { return kTranslations; }

}  // namespace sporeling::mindir
