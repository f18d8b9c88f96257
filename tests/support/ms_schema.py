"""The operators of the two .ms schemas in the order of their tags, with the fields of those that the tests write.

A field's type is b (byte or bool), i (int), l (long), f (float), s (string) or V (a list of lists of longs), and a
capital makes it a list.
"""

import re


def _parse(text):
    found = re.findall(r"(\w+)(?:\((.*?)\))?", text, re.DOTALL)
    return {name: re.findall(r"(\w+):(\w)", fields) for name, fields in found}


CURRENT = _parse("""
Abs Activation(activation_type:b, alpha:f, min_val:f, max_val:f, approximate:b) ActivationGrad(activation_type:b,
alpha:f) Adam(use_locking:b, use_nesterov:b) AddFusion(activation_type:b) AdderFusion(format:i, kernel_size:L,
stride:L, dilation:L, pad_mode:b, pad_list:L, group:l, in_channel:l, out_channel:l, activation_type:b) AddGrad AddN
All(keep_dims:l) ApplyMomentum(use_nesterov:b, use_locking:b, gradient_scale:f) ArgMaxFusion(axis:l, top_k:l,
keep_dims:b, out_max_value:b) ArgMinFusion(axis:l, top_k:l, keep_dims:b, out_max_value:b) Assert(summarize:l) Assign
AssignAdd AudioSpectrogram(window_size:l, stride:l, mag_square:b) AvgPoolFusion(kernel_size:L, strides:L, pad:L,
pad_mode:b, round_mode:b, format:i, global:b, activation_type:b) AvgPoolGrad(kernel_size:L, strides:L, pad_mode:b,
format:i) BatchNorm(epsilon:f, format:i, is_training:b) BatchNormGrad(epsilon:f, is_training:b)
BatchToSpace(block_size:L, crops:V) BatchToSpaceND(block_shape:L, crops:V) BiasAdd(format:i)
BinaryCrossEntropy(reduction:b) BinaryCrossEntropyGrad(reduction:b) BiasAddGrad BroadcastTo(shape:L) Cast Ceil
Clip(max:f, min:f) Concat(axis:l) Attention(head_num:l, head_size:l, cross:b, scale:f)
Conv2DBackpropFilterFusion(format:i, kernel_size:L, stride:L, dilation:L, pad_mode:b, pad_list:L, mode:l, group:l,
in_channel:l, out_channel:l, activation_type:b) Conv2DBackpropInputFusion(format:i, kernel_size:L, stride:L,
dilation:L, pad_mode:b, pad:L, pad_list:L, mode:l, group:l, in_channel:l, out_channel:l, activation_type:b)
Conv2DFusion(format:i, kernel_size:L, stride:L, dilation:L, pad_mode:b, pad_list:L, mode:l, group:l, in_channel:l,
out_channel:l, activation_type:b) Conv2dTransposeFusion(format:i, kernel_size:L, stride:L, dilation:L, pad_mode:b,
pad:L, pad_list:L, mode:l, group:l, in_channel:l, out_channel:l, activation_type:b, output_paddings:L) Cos
ConstantOfShape(data_type:l, value:F) Crop(axis:l, offsets:L) CustomExtractFeatures CustomNormalize
CustomPredict(output_num:l, weight_threshold:f) DeConv2DGradFilter(in_channel:l, out_channel:l, kernel_size:L,
pad_mode:b, pad_list:L, stride:L, dilation:L, group:l, format:i, activation_type:b) Depend DepthToSpace(block_size:l,
format:i, mode:s) DetectionPostProcess(format:i, input_size:l, scale:F, nms_iou_threshold:f, nms_score_threshold:f,
max_detections:l, detections_per_class:l, max_classes_per_detection:l, num_classes:l, use_regular_nms:b,
out_quantized:b) DivFusion(activation_type:b) DivGrad Dropout(keep_prob:f) DropoutGrad(keep_prob:f) Elu(alpha:f)
Eltwise(mode:b) Equal EmbeddingLookupFusion(max_norm:f) ExpFusion(base:f, scale:f, shift:f) ExpandDims
FakeQuantWithMinMaxVars(num_bits:l, narrow_range:b) FakeQuantWithMinMaxVarsPerChannel(num_bits:l, narrow_range:b)
FftReal FftImag Flatten(axis:l) FlattenGrad Floor FloorDiv FloorMod Fill FullConnection(has_bias:b, use_axis:b,
axis:l, activation_type:b) FusedBatchNorm(epsilon:f, momentum:f, mode:l) Gather GatherNd Greater GreaterEqual
HashtableLookup InstanceNorm(epsilon:f) LayerNormFusion(begin_norm_axis:l, epsilon:f, elementwise_affine:b,
begin_params_axis:l) LeakyRelu(negative_slope:f) Less LessEqual Log LogGrad LogicalAnd LogicalNot LogicalOr
LpNormalization(axis:l, p:l) LRN(depth_radius:l, bias:f, alpha:f, beta:f, norm_region:s) LshProjection(type:b)
LSTM(bidirectional:b, has_bias:b, input_size:l, hidden_size:l, num_layers:l, num_directions:l, dropout:f,
zoneout_cell:f, zoneout_hidden:f, proj_size:l) L2NormalizeFusion(axis:L, epsilon:f, activation_type:b)
MatMulFusion(transpose_a:b, transpose_b:b, activation_type:b) Maximum MaximumGrad(grad_x:b, grad_y:b)
MaxPoolFusion(kernel_size:L, strides:L, pad:L, pad_mode:b, round_mode:b, format:i, global:b, activation_type:b)
MaxPoolGrad(kernel_size:L, strides:L, pad_mode:b, format:i) SwitchLayer Mfcc(freq_upper_limit:f, freq_lower_limit:f,
filter_bank_channel_num:l, dct_coeff_num:l) Minimum MinimumGrad(grad_x:b, grad_y:b) Mod MulFusion(activation_type:b)
MulGrad Neg NegGrad NotEqual NonMaxSuppression(center_point_box:l) OneHot(axis:l) OnesLike PadFusion(paddings:V,
padding_mode:b, constant_value:f) PartialFusion(sub_graph_index:l) PowerGrad(power:f, scale:f, shift:f)
PowFusion(scale:f, shift:f) PriorBox(min_sizes:L, max_sizes:L, aspect_ratios:F, variances:F, image_size_w:l,
image_size_h:l, step_w:f, step_h:f, clip:b, flip:b, offset:f) PReLUFusion(channel_shared:b) QuantDTypeCast(src_t:l,
dst_t:l, axis:l) Rank Range(d_type:l, start:l, limit:l, delta:l) Reciprocal RealDiv ReduceFusion(keep_dims:b, mode:b,
reduce_to_end:b, coeff:f) Reshape Resize(format:i, method:b, new_height:l, new_width:l, preserve_aspect_ratio:b,
coordinate_transform_mode:b, cubic_coeff:f, exclude_outside:l, extrapolation_value:f, nearest_mode:b)
ReverseSequence(seq_dim:l, batch_dim:l) ReverseV2(axis:L) Rfft(fft_length:l) ROIPooling(pooled_h:l, pooled_w:l,
scale:f) Round Rsqrt ScaleFusion(axis:l, activation_type:b) ScatterNd SGD(nesterov:b, dampening:f, weight_decay:f)
Shape SigmoidCrossEntropyWithLogits SigmoidCrossEntropyWithLogitsGrad Sin SkipGram(include_all_grams:b,
max_skip_size:l, ngram_size:l) SliceFusion(axes:L) SmoothL1Loss(beta:f) SmoothL1LossGrad(beta:f) Softmax(axis:L)
SoftmaxCrossEntropyWithLogits SpaceToBatch(block_size:L, paddings:V) SpaceToBatchND(block_shape:L, paddings:V)
SpaceToDepth(block_size:l, format:i) SparseSoftmaxCrossEntropyWithLogits(is_grad:b) SparseToDense Split(output_num:l,
size_splits:L, axis:l) Sqrt Squeeze(axis:L) Square SquaredDifference Stack(axis:l) StridedSlice(begin_mask:l,
end_mask:l, ellipsis_mask:l, new_axis_mask:l, shrink_axis_mask:l) SubFusion(activation_type:b) SubGrad Switch
TensorListFromTensor(element_dtype:l, shape_type:l) TensorListGetItem(element_dtype:l)
TensorListReserve(element_dtype:l, shape_type:l) TensorListSetItem(element_dtype:l) TensorListStack(num_elements:l,
element_dtype:l) TileFusion(dims:L) TopKFusion(sorted:b, axis:l, largest:l) Transpose Unique UnsortedSegmentSum
Unsqueeze(axis:L) Unstack(axis:l) LSTMGrad(bidirectional:b, has_bias:b, input_size:l, hidden_size:l, num_layers:l,
num_directions:l, dropout:f, zoneout_cell:f, zoneout_hidden:f) Where ZerosLike Select ScatterNdUpdate
GRU(bidirectional:b) NonZero InvertPermutation Size RandomStandardNormal(seed:l, seed2:l) CropAndResize(method:b,
extrapolation_value:f) Erf StridedSliceGrad(begin_mask:l, end_mask:l, ellipsis_mask:l, new_axis_mask:l,
shrink_axis_mask:l) IsFinite LinSpace UniformReal(seed:l, seed2:l) AbsGrad RsqrtGrad SqrtGrad
LayerNormGrad(begin_norm_axis:l, begin_params_axis:l) ResizeGrad(method:b, align_corners:b) Splice(context:L,
forward_indexes:L, output_dim:l) LogSoftmax(axis:l) Call(is_tail_call:b) Custom(type:s, attr:T) CumSum(exclusive:b,
reverse:b) SplitWithOverlap(split_dim:l, number_split:l, ratio:L, extend_top:L, extend_bottom:L) GenOP RaggedRange
GLU(axis:l) TensorArray(dynamic_size:b, identical_element_shapes:b, element_shape:I, data_type:i) TensorArrayRead
TensorArrayWrite Affine(context:L, output_dim:l, activation_type:b, transpose_a:b, transpose_b:b) AllGather(group:s,
rank_size:i) ReduceScatter(group:s, mode:b, rank_size:i) DynamicQuant(symmetric:b, dst_type:l, activation_channel:b,
prefer_axis:l, transpose:b, prefer_axes:I) LSTMGradData(bidirectional:b, has_bias:b, input_size:l, hidden_size:l,
num_layers:l, num_directions:l, dropout:f, zoneout_cell:f, zoneout_hidden:f) LSTMGradWeight(bidirectional:b,
has_bias:b, input_size:l, hidden_size:l, num_layers:l, num_directions:l, dropout:f, zoneout_cell:f, zoneout_hidden:f)
RandomNormal(seed:f, mean:f, scale:f) NLLLoss(reduction:b) NLLLossGrad(reduction:b) FormatTranspose(src_format:i,
dst_format:i) GatherD GroupNormFusion(num_groups:l, epsilon:f, affine:b) Log1p TensorScatterAdd SparseFillEmptyRows
SparseReshape SparseSegmentSum ScatterElements(axis:l) Triu Tril AdamWeightDecay(use_locking:b) FillV2
""")

V0 = _parse("""
Concat(axis:i, n:i) SoftMax(axis:i) Activation(type:b, alpha:f, min_val:f, max_val:f) Conv2D(format:i, group:i,
channelIn:i, channelOut:i, kernelW:i, kernelH:i, strideW:i, strideH:i, padMode:b, padUp:i, padDown:i, padLeft:i,
padRight:i, dilateW:i, dilateH:i, hasBias:b, activationType:b) FusedBatchNorm(epsilon:f, momentum:f, spatial:i)
BatchNorm(epsilon:f) BiasAdd(axis:I) Pooling(format:i, poolingMode:b, global:b, windowW:i, windowH:i, strideW:i,
strideH:i, padMode:b, padUp:i, padDown:i, padLeft:i, padRight:i, roundMode:b, activationType:b, avgMode:i)
ROIPooling(pooledH:i, pooledW:i, scale:f) DepthwiseConv2D(format:i, channelIn:i, channelMultiplier:i, kernelW:i,
kernelH:i, strideW:i, strideH:i, padMode:b, padUp:i, padDown:i, padLeft:i, padRight:i, dilateW:i, dilateH:i,
hasBias:b, activationType:b) DeDepthwiseConv2D(format:i, channelIn:i, channelMultiplier:i, kernelW:i, kernelH:i,
strideW:i, strideH:i, padMode:b, padUp:i, padDown:i, padLeft:i, padRight:i, dilateW:i, dilateH:i, hasBias:b,
activationType:b) Resize(format:i, method:b, newHeight:l, newWidth:l, alignCorners:b, preserveAspectRatio:b,
coordinateTransformMode:b, cubicCoeff:f, excludeOutside:i, extrapolationValue:f, nearestMode:b)
DetectionPostProcess(format:i, inputSize:i, hScale:f, wScale:f, xScale:f, yScale:f, NmsIouThreshold:f,
NmsScoreThreshold:f, MaxDetections:l, DetectionsPerClass:l, MaxClassesPerDetection:l, NumClasses:l, UseRegularNms:b,
OutQuantized:b) FullConnection(hasBias:b, axis:i, useAxis:b, activationType:b) Mean(axis:I, keepDims:b)
DeConv2D(format:i, group:i, channelIn:i, channelOut:i, kernelW:i, kernelH:i, strideW:i, strideH:i, padMode:b, padUp:i,
padDown:i, padLeft:i, padRight:i, dilateW:i, dilateH:i, hasBias:b, activationType:b) Scale(axis:i, activationType:b)
Reshape(format:i, shape:L) Eltwise(mode:b) NetOutput Add(activationType:b) Sub(activationType:b) MatMul(broadcast:b,
transposeA:b, transposeB:b) StridedSlice(beginMask:i, endMask:i, ellipsisMask:i, newAxisMask:i, shrinkAxisMask:i,
begin:I, end:I, stride:I, isScale:I) Power(power:f, scale:f, shift:f) Slice(format:i, axes:I, begin:I, size:I)
Stack(axis:i, n:i, isScale:I) Mul(activationType:b) RealDiv Pad(paddings:I, paddingMode:b, constantValue:f) Maximum
Minimum PReLU(channelShared:b, slope:F) LeakyReLU(negativeSlope:f) ArgMax(axis:i, outMaxValue:b, topK:i, keepDims:b,
axisType:i) ArgMin(axis:i, outMaxValue:b, topK:i, keepDims:b, axisType:i) Exp(base:f, scale:f, shift:f) Crop(axis:l,
offsets:L) Range(dType:i, start:i, limit:i, delta:i) Rsqrt ExpandDims(dim:i) Tile(multiples:I, dims:I) Cast(srcT:i,
dstT:i) Shape Nchw2Nhwc Nhwc2Nchw QuantDTypeCast(srcT:i, dstT:i) Split(numberSplit:i, sizeSplits:I, splitDim:i)
Permute(order:L) FakeQuantWithMinMaxVars(narrowRange:b, numBits:i) Equal Less Greater NotEqual LessEqual GreaterEqual
Min Floor Abs Neg Cos Sin Sqrt Square Constant Log Tan Atan Asin Clip(max:f, min:f) Transpose(perm:I, conjugate:b)
Squeeze(axis:I) Unsqueeze(axis:I) Upsample(mode:s, scales:F) Dropout(ratio:f) Broadcast BroadcastTo(dst_shape:I)
Lrn(alpha:f, beta:f, bias:f, size:i) ZerosLike TopK(k:i, sorted:b) SpaceToDepth(blockSize:i, format:i)
SpaceToBatch(blockShape:I, paddings:I) SparseToDense(validateIndices:b) ReverseSequence(seqAxis:i, batchAxis:i) Rank
Gather(axis:i, batchDims:i) GatherNd(batchDims:i) Fill(dims:I) Elu(alpha:f) DepthToSpace(blockSize:i, format:i)
BatchToSpace(blockShape:I, crops:I) AddN(N:i) Ceil EmbeddingLookup(maxNorm:f) EmbeddingLookupSparse(spIds:I,
spWeights:F, maxNortm:f) FloorDiv FloorMod L2Norm(axis:I, epsilon:f, activationType:b)
LocalResponseNormalization(depth_radius:i, bias:f, alpha:f, beta:f) MatrixDiag(k:i, numRows:i, numCols:i,
paddingValue:f) Reduce(axes:I, keepDims:i, mode:b, reduceToEnd:b, coeff:f) Reverse(axis:I) Round Select Scatter
ScatterND ConstantOfShape(dataType:i, value:F) Unique(outType:i) Unstack(num:i, axis:i) LogicalAnd LogicalOr
LogicalXor LogicalNot OnnxInt8Quantize OnnxInt8Dequantize FakeQuantWithMinMax FakeQuantWithMinMaxPerChannel
BatchNormFold MulFold AddFold SquaredDifference Flatten FlattenGrad TupleGetItem Div(activationType:b)
Where(condition:B) OneHot(axis:i) Lstm(bidirection:b) Conv2DGradFilter(format:i, group:i, channelIn:i, channelOut:i,
kernelW:i, kernelH:i, strideW:i, strideH:i, padMode:b, padUp:i, padDown:i, padLeft:i, padRight:i, dilateW:i,
dilateH:i, hasBias:b, filter_shape:I) Conv2DGradInput(format:i, group:i, channelIn:i, channelOut:i, kernelW:i,
kernelH:i, strideW:i, strideH:i, padMode:b, padUp:i, padDown:i, padLeft:i, padRight:i, dilateW:i, dilateH:i,
hasBias:b, input_shape:I) PoolingGrad(format:i, poolingMode:b, global:b, windowW:i, windowH:i, strideW:i, strideH:i,
padMode:b, padUp:i, padDown:i, padLeft:i, padRight:i) BNGrad(eps:f, momentum:f) Assign ApplyMomentum(gradientScale:f,
useNesterov:b) BiasGrad SoftmaxCrossEntropy(axis:I) AddGrad SubGrad MulGrad DivGrad PowerGrad(power:f, scale:f,
shift:f) ActivationGrad(type:b, alpha:f) PriorBox(min_sizes:I, max_sizes:I, aspect_ratios:F, variances:F,
image_size_w:i, image_size_h:i, step_w:f, step_h:f, clip:b, flip:b, offset:f) SpaceToBatchND(blockShape:I, paddings:I)
Depend Return MakeTuple ToFormat(srcT:i, dstT:i) Proposal(feat_stride:f, base_size:f, min_size:f, ratio:F, scale:F,
pre_nms_topn:i, post_nms_topn:i, nms_thresh:f) Custom(custom:B) BlackBox(id:s, size:i, address:B) NegGrad LogGrad
BatchToSpaceND(blockShape:I, crops:I) LshProjection(type:b) HashtableLookup SkipGram(includeAllGrams:b, maxSkipSize:i,
ngramSize:i) DeConv2DGradFilter(format:i, group:i, channelIn:i, channelOut:i, kernelW:i, kernelH:i, strideW:i,
strideH:i, padMode:b, padUp:i, padDown:i, padLeft:i, padRight:i, dilateW:i, dilateH:i, hasBias:b)
CustomPredict(outputNum:i, weightThreshold:f) CustomNormalize CustomExtractFeatures AudioSpectrogram Mfcc Rfft FftReal
FftImag Sgd(weightDecay:f, dampening:f, useNesterov:b) Adam(useNesterov:b) GroupConv2DGradInput(format:i, group:i,
channelIn:i, channelOut:i, kernelW:i, kernelH:i, strideW:i, strideH:i, padMode:b, padUp:i, padDown:i, padLeft:i,
padRight:i, dilateW:i, dilateH:i, hasBias:b, input_shape:I) Loop NonMaxSuppression(centerPointBox:i)
InstanceNorm(epsilon:f) Identity LayerNorm While ControlDepend UnsortedSegmentSum(numSegments:i) AssignAdd OnesLike
BinaryCrossEntropyGrad(reduction:i) BinaryCrossEntropy(reduction:i) LpNormalization DropoutGrad(ratio:f) MaximumGrad
MinimumGrad Switch Partial TensorListFromTensor TensorListStack TensorListGetItem TensorListSetItem TensorListReserve
All Assert Adder SparseSoftmaxCrossEntropy(isGrad:i) SmoothL1Loss(beta:f) SmoothL1LossGrad(beta:f)
SigmoidCrossEntropyWithLogits SigmoidCrossEntropyWithLogitsGrad
""")
