#include <cmath>

#include "api/data_types.h"
#include "api/train/expressions.h"
#include "ir/ops/gather.h"
#include "ir/ops/spatial.h"
#include "train/survey.h"

namespace mindspore::NN {
namespace {

using namespace sporeling;
using api::Assembly;
using api::Layer;
using Values = std::vector<ValueId>;

template <typename Compose>
mindspore::Node* layer_of(const char* type, size_t inputs, const Compose& compose) {
  return NodeImpl::make([&] {
    return Layer{type,
                 [compose](Assembly& a, const Layer& layer, const Values& x) { return Values{compose(a, layer, x)}; },
                 inputs};
  });
}

ValueId drawn(Assembly& a, const Layer& layer, const char* role, const Shape& shape, int64_t fan_in) {
  require(std::ranges::min(shape) > 0 && fan_in > 0, "its channels and sizes must be positive");
  return a.weight(layer, role, [&](uint64_t seed) { return train::drawn_weights(shape, fan_in, seed); });
}

Window window_of(const std::vector<int64_t>& sizes, const std::vector<int64_t>& strides, const std::string& mode) {
  require(sizes.size() == 2 && strides.size() == 2 && (mode == "same" || mode == "valid"),
          "it needs two sizes, two strides, and the mode same or valid");
  Window window = {.padding = mode == "same" ? Window::Padding::kSameUpper : Window::Padding::kExplicit};
  for (const int axis : {0, 1}) window.axes.push_back({sizes[axis], strides[axis]});
  window.check();
  return window;
}

mindspore::Node* pool(const char* type, Pool::Kind kind, const PoolingConfig& cfg) {
  return layer_of(type, 1, [=](Assembly& a, const Layer&, const Values& x) {
    return a.channels_last(
        a.emit(Pool{kind, window_of(cfg.kernel_size_, cfg.stride_, cfg.pad_mode_)}, {a.channels_first(x[0])}));
  });
}

}  // namespace

std::unique_ptr<mindspore::Node> Input(std::vector<int> dims, DataType data_type, int fmt) {
  return std::unique_ptr<mindspore::Node>(
      layer_of("Input", 0, [dims = std::move(dims), data_type, fmt](Assembly& a, const Layer& layer, const Values&) {
        const std::optional<DType> dtype = api::to_dtype(data_type);
        require(dtype && std::ranges::all_of(dims, [](int extent) { return extent > 0; }),
                "its type must be a number's, and its extents positive");
        const ValueId x =
            a.builder().input(layer.name, {*dtype, Shape(std::vector<int64_t>(dims.begin(), dims.end()))});
        return fmt == NCHW && dims.size() == 4 ? a.channels_last(x) : x;
      }));
}

mindspore::Node* Conv2D(const ConvConfig& cfg) {
  return layer_of("Conv2D", 1, [cfg](Assembly& a, const Layer& layer, const Values& x) {
    const Window window = window_of(cfg.kernel_size_, cfg.stride_, cfg.pad_mode_);
    const Shape shape = {cfg.out_channel_, cfg.in_channel_, cfg.kernel_size_[0], cfg.kernel_size_[1]};
    const int64_t fan_in = element_count(shape.slice(1, 4));
    const ValueId y = a.emit(Conv{window}, {a.channels_first(x[0]), drawn(a, layer, "weight", shape, fan_in)});
    return a.channels_last(cfg.has_bias_ ? a.add(y, a.per_channel(drawn(a, layer, "bias", {shape[0]}, fan_in), y)) : y);
  });
}

mindspore::Node* Dense(const DenseConfig& cfg) {
  return layer_of("Dense", 1, [cfg](Assembly& a, const Layer& layer, const Values& x) {
    const ValueId y =
        a.matmul_transposed(x[0], drawn(a, layer, "weight", {cfg.out_channels_, cfg.in_channels_}, cfg.in_channels_));
    return cfg.has_bias_ ? a.add(y, drawn(a, layer, "bias", {cfg.out_channels_}, cfg.in_channels_)) : y;
  });
}

mindspore::Node* MaxPool2D(const PoolingConfig& cfg) { return pool("MaxPool2D", Pool::Kind::kMax, cfg); }

mindspore::Node* AvgPool2D(const PoolingConfig& cfg) { return pool("AvgPool2D", Pool::Kind::kMean, cfg); }

mindspore::Node* ReLU() {
  return layer_of("ReLU", 1, [](Assembly& a, const Layer&, Values x) {
    const bool is_turned = a.put_channels_first(x);
    const ValueId y = a.unary(UnaryKind::kClamp, x[0], 0, INFINITY);
    return is_turned ? a.channels_last(y) : y;
  });
}

mindspore::Node* Flatten() {
  return layer_of("Flatten", 1, [](Assembly& a, const Layer&, const Values& x) { return a.regroup(x[0], {0, -1}); });
}

mindspore::Node* Add() {
  return layer_of("Add", 2, [](Assembly& a, const Layer&, const Values& x) { return a.add(x[0], x[1]); });
}

mindspore::Node* SoftmaxCrossEntropy(const SoftMaxCrossEntropyCfg& cfg) {
  return layer_of("SoftmaxCrossEntropy", 2, [reduction = cfg.reduction](Assembly& a, const Layer&, const Values& x) {
    require(a.rank(x[0]) == 2 && (reduction == "mean" || reduction == "sum" || reduction == "none"),
            "it takes a matrix of logits, and the reduction mean, sum or none");
    const ValueId logarithms = a.softmax(x[0], 1, true);
    const ValueId chosen = is_float(a.dtype(x[1])) ? a.reduce(ReduceKind::kSum, a.mul(logarithms, x[1]), {1})
                                                   : a.emit(GatherElements{1}, {logarithms, a.regroup(x[1], {-1, 1})});
    const ValueId losses = a.squeeze(a.unary(UnaryKind::kNeg, chosen), {1});
    return reduction == "none" ? losses
                               : a.reduce(reduction == "sum" ? ReduceKind::kSum : ReduceKind::kMean, losses, {0});
  });
}

mindspore::Node* Adam(std::shared_ptr<NodeSet> learn, const AdamConfig& cfg) {
  mindspore::Node* node = NodeImpl::make([] { return Layer{"Adam"}; });
  if (node == nullptr) return nullptr;
  NodeImpl::of(*node).adam = {cfg.learning_rate_, cfg.beta1_, cfg.beta2_, cfg.eps_, cfg.use_nesterov_};
  NodeImpl::of(*node).learnt = std::move(learn);
  return node;
}

}  // namespace mindspore::NN
