#include "formats/ms/operator_table.h"

#include <algorithm>
#include <unordered_map>

namespace sporeling::ms {
namespace {

constexpr std::string_view kSchemaNames =
    "Abs Activation ActivationGrad Adam AddFusion AdderFusion AddGrad AddN All ApplyMomentum ArgMaxFusion "
    "ArgMinFusion Assert Assign AssignAdd AudioSpectrogram AvgPoolFusion AvgPoolGrad BatchNorm BatchNormGrad "
    "BatchToSpace BatchToSpaceND BiasAdd BinaryCrossEntropy BinaryCrossEntropyGrad BiasAddGrad BroadcastTo Cast "
    "Ceil Clip Concat Attention Conv2DBackpropFilterFusion Conv2DBackpropInputFusion Conv2DFusion "
    "Conv2dTransposeFusion Cos ConstantOfShape Crop CustomExtractFeatures CustomNormalize CustomPredict "
    "DeConv2DGradFilter Depend DepthToSpace DetectionPostProcess DivFusion DivGrad Dropout DropoutGrad Elu "
    "Eltwise Equal EmbeddingLookupFusion ExpFusion ExpandDims FakeQuantWithMinMaxVars "
    "FakeQuantWithMinMaxVarsPerChannel FftReal FftImag Flatten FlattenGrad Floor FloorDiv FloorMod Fill "
    "FullConnection FusedBatchNorm Gather GatherNd Greater GreaterEqual HashtableLookup InstanceNorm "
    "LayerNormFusion LeakyRelu Less LessEqual Log LogGrad LogicalAnd LogicalNot LogicalOr LpNormalization LRN "
    "LshProjection LSTM L2NormalizeFusion MatMulFusion Maximum MaximumGrad MaxPoolFusion MaxPoolGrad SwitchLayer "
    "Mfcc Minimum MinimumGrad Mod MulFusion MulGrad Neg NegGrad NotEqual NonMaxSuppression OneHot OnesLike "
    "PadFusion PartialFusion PowerGrad PowFusion PriorBox PReLUFusion QuantDTypeCast Rank Range Reciprocal "
    "RealDiv ReduceFusion Reshape Resize ReverseSequence ReverseV2 Rfft ROIPooling Round Rsqrt ScaleFusion "
    "ScatterNd SGD Shape SigmoidCrossEntropyWithLogits SigmoidCrossEntropyWithLogitsGrad Sin SkipGram SliceFusion "
    "SmoothL1Loss SmoothL1LossGrad Softmax SoftmaxCrossEntropyWithLogits SpaceToBatch SpaceToBatchND SpaceToDepth "
    "SparseSoftmaxCrossEntropyWithLogits SparseToDense Split Sqrt Squeeze Square SquaredDifference Stack "
    "StridedSlice SubFusion SubGrad Switch TensorListFromTensor TensorListGetItem TensorListReserve "
    "TensorListSetItem TensorListStack TileFusion TopKFusion Transpose Unique UnsortedSegmentSum Unsqueeze "
    "Unstack LSTMGrad Where ZerosLike Select ScatterNdUpdate GRU NonZero InvertPermutation Size "
    "RandomStandardNormal CropAndResize Erf StridedSliceGrad IsFinite LinSpace UniformReal AbsGrad RsqrtGrad "
    "SqrtGrad LayerNormGrad ResizeGrad Splice LogSoftmax Call Custom CumSum SplitWithOverlap GenOP RaggedRange "
    "GLU TensorArray TensorArrayRead TensorArrayWrite Affine AllGather ReduceScatter DynamicQuant LSTMGradData "
    "LSTMGradWeight RandomNormal NLLLoss NLLLossGrad FormatTranspose GatherD GroupNormFusion Log1p "
    "TensorScatterAdd SparseFillEmptyRows SparseReshape SparseSegmentSum ScatterElements Triu Tril "
    "AdamWeightDecay FillV2 ";

}  // namespace

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    words.push_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(words.back().size() + 1, text.size()));
  }
  return words;
}

std::span<const std::string_view> schema_names() {
  static const std::vector<std::string_view> names = words_of(kSchemaNames);
  return names;
}

const Operator* find_operator(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Operator*> all;
    for (const auto family : {arithmetic_operators(), control_operators(), effect_operators(), gradient_operators(),
                              loss_operators(), indexing_operators(), layer_operators(), movement_operators(),
                              normalization_operators(), quantization_operators(), recurrent_operators(),
                              reduction_operators(), sparse_operators(), text_operators(), vision_operators()}) {
      for (const Operator& entry : family) all[entry.name] = &entry;
    }
    return all;
  }();
  const auto found = by_name.find(name);
  return found != by_name.end() ? found->second : nullptr;
}

bool is_builtin_custom(std::string_view type) {
  return type == "MaskedFill" || type == "TensorScatterMax" || type == "IsInf" || type == "Gradient";
}

void refuse_operator() { fail(Fault::kUnsupported, "the operator is not supported"); }

}  // namespace sporeling::ms
