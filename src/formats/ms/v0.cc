#include "formats/ms/v0.h"

#include <algorithm>
#include <vector>

#include "formats/ms/operator_table.h"

namespace sporeling::ms {
namespace {

constexpr std::string_view kNames =
    "Concat SoftMax Activation Conv2D FusedBatchNorm BatchNorm BiasAdd Pooling ROIPooling DepthwiseConv2D "
    "DeDepthwiseConv2D Resize DetectionPostProcess FullConnection Mean DeConv2D Scale Reshape Eltwise NetOutput "
    "Add Sub MatMul StridedSlice Power Slice Stack Mul RealDiv Pad Maximum Minimum PReLU LeakyReLU ArgMax ArgMin "
    "Exp Crop Range Rsqrt ExpandDims Tile Cast Shape Nchw2Nhwc Nhwc2Nchw QuantDTypeCast Split Permute "
    "FakeQuantWithMinMaxVars Equal Less Greater NotEqual LessEqual GreaterEqual Min Floor Abs Neg Cos Sin Sqrt "
    "Square Constant Log Tan Atan Asin Clip Transpose Squeeze Unsqueeze Upsample Dropout Broadcast BroadcastTo "
    "Lrn ZerosLike TopK SpaceToDepth SpaceToBatch SparseToDense ReverseSequence Rank Gather GatherNd Fill Elu "
    "DepthToSpace BatchToSpace AddN Ceil EmbeddingLookup EmbeddingLookupSparse FloorDiv FloorMod L2Norm "
    "LocalResponseNormalization MatrixDiag Reduce Reverse Round Select Scatter ScatterND ConstantOfShape Unique "
    "Unstack LogicalAnd LogicalOr LogicalXor LogicalNot OnnxInt8Quantize OnnxInt8Dequantize FakeQuantWithMinMax "
    "FakeQuantWithMinMaxPerChannel BatchNormFold MulFold AddFold SquaredDifference Flatten FlattenGrad "
    "TupleGetItem Div Where OneHot Lstm Conv2DGradFilter Conv2DGradInput PoolingGrad BNGrad Assign ApplyMomentum "
    "BiasGrad SoftmaxCrossEntropy AddGrad SubGrad MulGrad DivGrad PowerGrad ActivationGrad PriorBox "
    "SpaceToBatchND Depend Return MakeTuple ToFormat Proposal Custom BlackBox NegGrad LogGrad BatchToSpaceND "
    "LshProjection HashtableLookup SkipGram DeConv2DGradFilter CustomPredict CustomNormalize CustomExtractFeatures "
    "AudioSpectrogram Mfcc Rfft FftReal FftImag Sgd Adam GroupConv2DGradInput Loop NonMaxSuppression InstanceNorm "
    "Identity LayerNorm While ControlDepend UnsortedSegmentSum AssignAdd OnesLike BinaryCrossEntropyGrad "
    "BinaryCrossEntropy LpNormalization DropoutGrad MaximumGrad MinimumGrad Switch Partial TensorListFromTensor "
    "TensorListStack TensorListGetItem TensorListSetItem TensorListReserve All Assert Adder SparseSoftmaxCrossEntropy "
    "SmoothL1Loss SmoothL1LossGrad SigmoidCrossEntropyWithLogits SigmoidCrossEntropyWithLogitsGrad ";

/// Gathers the options that go by axis or by side into the lists that they now are.
void merge_window(Draft& draft, std::string_view strides, std::string_view pads) {
  Options& options = draft.options();
  const auto merge = [&](std::string_view name, std::string_view parts) {
    std::vector<double> values;
    for (const std::string_view part : words_of(parts)) values.push_back(options.real(part));
    options.set(name, values);
  };
  merge("kernel_size", "kernel_h kernel_w");
  merge(strides, "stride_h stride_w");
  merge(pads, "pad_up pad_down pad_left pad_right");
  options.set("dilation", {std::max(options.real("dilate_h"), 1.0), std::max(options.real("dilate_w"), 1.0)});
  // Caffe's padding is explicit, and upstream ran the lower kind of same padding so too.
  if (options.integer("pad_mode") > 2) options.set("pad_mode", {0});
}

void convolution(Draft& draft) { merge_window(draft, "stride", "pad_list"); }

void pooling(Draft& draft) {
  merge_window(draft, "strides", "pad");
  if (draft.options().flag("pooling_mode")) draft.become("AvgPoolFusion");
}

void pooling_gradient(Draft& draft) {
  merge_window(draft, "strides", "pad");
  if (draft.options().flag("pooling_mode")) draft.become("AvgPoolGrad");
}

void in_training(Draft& draft) { draft.options().set("is_training", {1}); }

/// Its reductions were none, mean and sum.
void reduced_loss(Draft& draft) { draft.options().set("reduction", {2 - draft.options().real("reduction")}); }

void activation(Draft& draft) {
  require(draft.options().integer("activation_type") <= 18, "its activation is unknown");
}

void resize(Draft& draft) {
  Options& options = draft.options();
  const int64_t mode = options.integer("coordinates");
  require_support(mode <= 2 || mode == 5 || mode == 6, "its coordinate transform, number ", mode, ", is not supported");
  options.set("coordinate_transform_mode", {options.flag("align_corners") || mode == 5 ? 1.0
                                            : mode == 1 || mode == 2                   ? 2
                                                                                       : 0});
}

void upsample(Draft& draft) {
  const std::string_view mode = draft.options().text("mode");
  draft.options().set("method", {mode == "nearest" || mode.empty() ? 1.0 : 0});
  // The scales are in ONNX's order.
  const std::vector<double>& scales = draft.options().list("scales");
  require_support(scales.size() == 4 && draft.input_count() == 1, "only four scales in its options are supported");
  draft.add_input(DType::kF32, {scales[2], scales[3]});
}

void detection(Draft& draft) {
  const Options& options = draft.options();
  draft.options().set(
      "scale", {options.real("h_scale"), options.real("w_scale"), options.real("x_scale"), options.real("y_scale")});
}

void power(Draft& draft) {
  if (draft.input_count() == 1) draft.add_input(DType::kF32, {draft.options().real("power")});
}

void prelu(Draft& draft) {
  if (draft.input_count() == 1) draft.add_input(DType::kF32, draft.options().list("slope"));
}

void fill(Draft& draft) {
  if (draft.input_count() == 1) draft.add_input(DType::kI32, draft.options().list("dims"));
}

void lrn(Draft& draft) {
  Options& options = draft.options();
  const int64_t size = options.integer("size");
  require_support(size % 2 == 1, "a window of ", size, " channels is not supported");
  options.set("depth_radius", {(options.real("size") - 1) / 2});
  options.set("alpha", {options.real("alpha") / options.real("size")});
}

void to_channels_last(Draft& draft) { draft.add_input(DType::kI32, {0, 2, 3, 1}); }
void to_channels_first(Draft& draft) { draft.add_input(DType::kI32, {0, 3, 1, 2}); }

#define WINDOW_LAYOUT \
  "kernel_w:i kernel_h:i stride_w:i stride_h:i pad_mode:b pad_up:i pad_down:i pad_left:i pad_right:i"
constexpr std::string_view kConvolution =
    "format:- group:i in_channel:i out_channel:i " WINDOW_LAYOUT " dilate_w:i dilate_h:i has_bias:- activation_type:b";
constexpr std::string_view kDepthwise =
    "format:- group:i multiplier:- " WINDOW_LAYOUT " dilate_w:i dilate_h:i has_bias:- activation_type:b";
constexpr std::string_view kPooling =
    "format:- pooling_mode:b global:b " WINDOW_LAYOUT " round_mode:b activation_type:b counts_padding:i";
constexpr std::string_view kConvolutionGradient = "format:- group:i in_channel:- out_channel:- " WINDOW_LAYOUT
                                                  " dilate_w:i dilate_h:i has_bias:- input_shape:I activation_type:-";
constexpr std::string_view kPoolingGradient = "format:- pooling_mode:b global:b " WINDOW_LAYOUT " round_mode:b";
#undef WINDOW_LAYOUT
constexpr std::string_view kArgument = "axis:i out_max_value:b top_k:i=1 keep_dims:b axis_type:-";
constexpr std::string_view kFused = "activation_type:b";

// A layout gives each field the name that its successor has.
constexpr Translation kTranslations[] = {
    {"Abs"},
    {"Activation", {}, "activation_type:b alpha:f=0.2 min_val:f=-1 max_val:f=1", {}, activation},
    {"Add", "AddFusion", kFused},
    {"AddN", {}, "n:-"},
    {"ArgMax", "ArgMaxFusion", kArgument},
    {"ArgMin", "ArgMinFusion", kArgument},
    {"BatchNorm", {}, "epsilon:f=0.00001"},
    {"BatchToSpace", {}, "block_size:I crops:I"},
    {"BatchToSpaceND", {}, "block_shape:I crops:I"},
    {"BiasAdd", {}, "axis:-"},
    {"BroadcastTo", {}, "shape:I"},
    {"Cast", {}, "src_t:- dst_t:i", "dst_t"},
    {"Ceil"},
    {"Clip", {}, "max:f min:f"},
    {"Concat", {}, "axis:i n:-"},
    {"ConstantOfShape", {}, "data_type:i value:F"},
    {"Conv2D", "Conv2DFusion", kConvolution, {}, convolution},
    {"Cos"},
    {"Crop", {}, "axis:l offsets:L"},
    {"DeConv2D", "Conv2dTransposeFusion", kConvolution, {}, convolution},
    {"DeDepthwiseConv2D", "Conv2dTransposeFusion", kDepthwise, {}, convolution},
    {"DepthToSpace", {}, "block_size:i format:-"},
    {"DepthwiseConv2D", "Conv2DFusion", kDepthwise, {}, convolution},
    {"DetectionPostProcess",
     {},
     "format:- input_size:- h_scale:f w_scale:f x_scale:f y_scale:f nms_iou_threshold:f nms_score_threshold:f "
     "max_detections:l detections_per_class:l max_classes_per_detection:l num_classes:l use_regular_nms:b "
     "out_quantized:-",
     {},
     detection},
    {"Div", "DivFusion", kFused},
    {"Dropout", {}, "keep_prob:f=0.5"},
    {"Eltwise", {}, "mode:b"},
    {"Elu", {}, "alpha:f=1"},
    {"EmbeddingLookup", "EmbeddingLookupFusion", "max_norm:f"},
    {"Equal"},
    {"Exp", "ExpFusion", "base:f=-1 scale:f=1 shift:f"},
    {"ExpandDims", {}, "dim:i=0", "dim"},
    {"Fill", {}, "dims:I", {}, fill},
    {"Flatten"},
    {"Floor"},
    {"FloorDiv"},
    {"FloorMod"},
    {"FullConnection", {}, "has_bias:b axis:i use_axis:b activation_type:b"},
    {"FusedBatchNorm", {}, "epsilon:f=0.00001 momentum:f=0.9 spatial:-"},
    {"Gather", {}, "axis:i=0 batch_dims:i", "- axis"},
    {"GatherNd", {}, "batch_dims:!"},
    {"Greater"},
    {"GreaterEqual"},
    {"L2Norm", "L2NormalizeFusion", "axis:I epsilon:f activation_type:b"},
    {"LeakyReLU", "LeakyRelu", "negative_slope:f"},
    {"Less"},
    {"LessEqual"},
    {"LocalResponseNormalization", "LRN", "depth_radius:i bias:f alpha:f beta:f"},
    {"Log"},
    {"LogicalAnd"},
    {"LogicalNot"},
    {"LogicalOr"},
    {"Lrn", "LRN", "alpha:f=0.0001 beta:f=0.75 bias:f=1 size:i", {}, lrn},
    {"Lstm", "LSTM", "bidirectional:b"},
    {"MatMul", "MatMulFusion", "broadcast:- transpose_a:b transpose_b:b"},
    {"Maximum"},
    {"Mean", "ReduceFusion", "axis:I keep_dims:b", "axis"},
    {"Minimum"},
    {"Mul", "MulFusion", kFused},
    {"Nchw2Nhwc", "Transpose", {}, {}, to_channels_last},
    {"Neg"},
    {"Nhwc2Nchw", "Transpose", {}, {}, to_channels_first},
    {"NotEqual"},
    {"OneHot", {}, "axis:i"},
    {"PReLU", "PReLUFusion", "channel_shared:b slope:F", {}, prelu},
    {"Pad", "PadFusion", "paddings:I padding_mode:b constant_value:f"},
    {"Permute", "Transpose", "order:L", "order"},
    {"Pooling", "MaxPoolFusion", kPooling, {}, pooling},
    {"Power", "PowFusion", "power:f scale:f=0 shift:f", {}, power},
    {"PriorBox",
     {},
     "min_sizes:I max_sizes:I aspect_ratios:F variances:F image_size_w:i image_size_h:i step_w:f step_h:f "
     "clip:b=1 flip:b=1 offset:f"},
    {"QuantDTypeCast", {}, "src_t:i dst_t:i"},
    {"ROIPooling", {}, "pooled_h:i pooled_w:i scale:f"},
    {"Range", {}, "d_type:i start:i limit:i delta:i=1"},
    {"Rank"},
    {"RealDiv"},
    {"Reduce", "ReduceFusion", "axes:I keep_dims:i mode:b reduce_to_end:b coeff:f=1", "axes"},
    {"Reshape", {}, "format:- shape:L", "shape"},
    {"Resize",
     {},
     "format:- method:b new_height:l new_width:l align_corners:b preserve_aspect_ratio:! coordinates:b "
     "cubic_coeff:f exclude_outside:i extrapolation_value:- nearest_mode:b",
     {},
     resize},
    {"Reverse", "ReverseV2", "axis:I"},
    {"ReverseSequence", {}, "seq_dim:i batch_dim:i"},
    {"Round"},
    {"Rsqrt"},
    {"Scale", "ScaleFusion", "axis:i activation_type:b"},
    {"ScatterND", "ScatterNd"},
    {"Select"},
    {"Shape"},
    {"Sin"},
    {"Slice", "SliceFusion", "format:- axes:I begin:I size:I", "begin size"},
    {"SoftMax", "Softmax", "axis:i=-1"},
    {"SpaceToBatch", {}, "block_size:I paddings:I"},
    {"SpaceToBatchND", {}, "block_shape:I paddings:I"},
    {"SpaceToDepth", {}, "block_size:i format:-"},
    {"SparseToDense", {}, "validate_indices:-"},
    {"Split", {}, "output_num:i size_splits:I axis:i"},
    {"Sqrt"},
    {"Square"},
    {"SquaredDifference"},
    {"Squeeze", {}, "axis:I"},
    {"Stack", {}, "axis:i n:- is_scale:-"},
    {"StridedSlice",
     {},
     "begin_mask:i end_mask:i ellipsis_mask:i new_axis_mask:i shrink_axis_mask:i begin:I end:I stride:I is_scale:-",
     "begin end stride"},
    {"Sub", "SubFusion", kFused},
    {"Tile", "TileFusion", "multiples:I dims:I", "multiples"},
    {"TopK", "TopKFusion", "k:i=0 sorted:-", "k"},
    {"Transpose", {}, "perm:I conjugate:-", "perm"},
    {"Unique", {}, "out_type:-"},
    {"Unsqueeze", {}, "axis:I"},
    {"Unstack", {}, "num:- axis:i"},
    {"Upsample", "Resize", "mode:s scales:F", {}, upsample},
    {"Where", {}, "condition:-"},
    {"ZerosLike"},
    // From the text and detection models of release 1.1.
    {"CustomNormalize"},
    {"CustomPredict", {}, "output_num:i weight_threshold:f"},
    {"HashtableLookup"},
    {"InstanceNorm", {}, "epsilon:f=0.00001"},
    {"LshProjection", {}, "type:b"},
    {"NonMaxSuppression", {}, "center_point_box:i"},
    {"SkipGram", {}, "include_all_grams:b max_skip_size:i ngram_size:i"},
    // For training.
    {"ActivationGrad", {}, "activation_type:b alpha:f=0.2", {}, activation},
    {"Adam", {}, "use_nesterov:b"},
    {"AddGrad"},
    {"ApplyMomentum", {}, "gradient_scale:- use_nesterov:b"},
    {"Assign"},
    {"AssignAdd"},
    {"BNGrad", "BatchNormGrad", "epsilon:f momentum:-", {}, in_training},
    {"BiasGrad", "BiasAddGrad", "axis:-"},
    {"BinaryCrossEntropy", {}, "reduction:i=1", {}, reduced_loss},
    {"BinaryCrossEntropyGrad", {}, "reduction:i=1", {}, reduced_loss},
    {"ControlDepend", "Depend"},
    {"Conv2DGradFilter", "Conv2DBackpropFilterFusion", kConvolutionGradient, {}, convolution},
    {"Conv2DGradInput", "Conv2DBackpropInputFusion", kConvolutionGradient, {}, convolution},
    {"DeConv2DGradFilter", {}, kConvolution, {}, convolution},
    {"Depend"},
    {"DivGrad"},
    {"DropoutGrad", {}, "keep_prob:f=0.5"},
    {"FlattenGrad"},
    {"GroupConv2DGradInput", "Conv2DBackpropInputFusion", kConvolutionGradient, {}, convolution},
    {"LogGrad"},
    {"MaximumGrad"},
    {"MinimumGrad"},
    {"MulGrad"},
    {"NegGrad"},
    {"OnesLike"},
    {"PoolingGrad", "MaxPoolGrad", kPoolingGradient, {}, pooling_gradient},
    {"PowerGrad", {}, "power:f scale:f shift:f"},
    {"Sgd", "SGD", "weight_decay:f dampening:f nesterov:b"},
    {"SigmoidCrossEntropyWithLogits", {}, "beta:-"},
    {"SigmoidCrossEntropyWithLogitsGrad", {}, "beta:-"},
    {"SmoothL1Loss", {}, "beta:f"},
    {"SmoothL1LossGrad", {}, "beta:f"},
    {"SoftmaxCrossEntropy", "SoftmaxCrossEntropyWithLogits", "axis:-"},
    {"SparseSoftmaxCrossEntropy", "SparseSoftmaxCrossEntropyWithLogits", "is_grad:i"},
    {"SubGrad"},
    {"UnsortedSegmentSum", {}, "num_segments:i=0", "- num_segments"},
};

}  // namespace

std::span<const std::string_view> v0_names() {
  static const std::vector<std::string_view> names = words_of(kNames);
  return names;
}

std::span<const Translation> v0_translations() { return kTranslations; }

}  // namespace sporeling::ms
