#include "data/core/boundary.h"
#include "data/vision/steps.h"
#include "include/dataset/vision.h"

namespace sporeling::data {
namespace {

/// (x - mean) / deviation. Both repeat along the elements, so that the loop over them is a plain one.
template <typename T>
void standardise(std::span<T> in, float* out, const std::vector<float>& means, const std::vector<float>& deviations) {
  for (size_t start = 0; start < in.size(); start += means.size()) {
    const size_t count = std::min(means.size(), in.size() - start);
    for (size_t i = 0; i < count; ++i) out[start + i] = (in[start + i] - means[i]) / deviations[i];
  }
}

Tensor normalize(const Tensor& tensor, const std::vector<float>& mean, const std::vector<float>& deviation,
                 bool is_hwc) {
  const Image image(tensor);
  const int64_t planes = !is_hwc && tensor.shape().rank() == 3 ? tensor.shape()[0] : 1;
  const size_t channels = is_hwc ? image.channels() : planes;
  expect(mean.size() == 1 || mean.size() == channels, "there are ", mean.size(), " means for ", channels, " channels");
  const Tensor source = tensor.dtype() == DType::kU8 ? tensor : cast(tensor, DType::kF32);
  Tensor result({DType::kF32, tensor.shape()});
  const int64_t length = tensor.count() / planes;
  std::vector<float> means(128 * mean.size());
  std::vector<float> deviations(means.size());
  for (int64_t plane = 0; plane < planes; ++plane) {
    for (size_t i = 0; i < means.size(); ++i) {
      means[i] = mean[(is_hwc ? i : plane) % mean.size()];
      deviations[i] = deviation[(is_hwc ? i : plane) % mean.size()];
    }
    with_element_type(Image(source), [&]<typename T>(T) {
      standardise(source.elements<T>().subspan(plane * length, length), &result.elements<float>()[plane * length],
                  means, deviations);
    });
  }
  return result;
}

Step on_tensors(std::function<Tensor(const Tensor&)> change) {
  return on_tensors_drawing([change = std::move(change)](const Tensor& x, Random&) { return change(x); });
}

Step normalizing(const std::vector<float>& mean, const std::vector<float>& deviation, bool is_hwc) {
  check(!mean.empty() && mean.size() == deviation.size(),
        "there must be as many deviations as means, and at least one");
  for (const float each : deviation) check(each > 0, "a deviation must be positive");
  return on_tensors([=](const Tensor& x) { return normalize(x, mean, deviation, is_hwc); });
}

Tensor with_channels(const Tensor& tensor, bool is_hwc) {
  Shape shape = tensor.shape();
  if (shape.rank() == 2) shape.insert(is_hwc ? 2 : 0, 1);
  return tensor.reshaped(shape);
}

Step to_tensor(DType dtype) {
  return on_tensors([dtype](const Tensor& x) {
    return cast(normalize(channels_first(Image(with_channels(x, true))), {0}, {255}, false), dtype);
  });
}

DType float_named(const std::string& name) {
  for (const DType dtype : {DType::kF16, DType::kF32, DType::kF64}) {
    if (concat(dtype) == name) return dtype;
  }
  fail(Fault::kInvalidArgument, "'", name, "' is not float16, float32 or float64");
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::vision {

using namespace sporeling::data;
using sporeling::DType;
using sporeling::Tensor;

Normalize::Normalize(const std::vector<float>& mean, const std::vector<float>& std, bool is_hwc)
    : TensorTransform(transform("Normalize", [&] { return normalizing(mean, std, is_hwc); })) {}

NormalizePad::NormalizePad(const std::vector<float>& mean, const std::vector<float>& std, const std::string& dtype,
                           bool is_hwc)
    : TensorTransform(transform("NormalizePad", [&] {
        const auto pad = [is_hwc, type = float_named(dtype)](const Tensor& x) {
          const Tensor image = with_channels(x, is_hwc);
          sporeling::Shape shape = image.shape();
          ++shape[is_hwc ? 2 : 0];
          return cast(pad_end(image, shape, nullptr), type);
        };
        return in_turn({normalizing(mean, std, is_hwc), on_tensors(pad)});
      })) {}

Rescale::Rescale(float rescale, float shift)
    : TensorTransform(transform("Rescale", [&] {
        return on_columns([=](const Tensor& x) {
          Tensor result = x.dtype() == DType::kF32 ? x.clone() : cast(x, DType::kF32);
          for (float& element : result.elements<float>()) element = element * rescale + shift;
          return result;
        });
      })) {}

HWC2CHW::HWC2CHW()
    : TensorTransform(
          transform("HWC2CHW", [] { return on_tensors([](const Tensor& x) { return channels_first(Image(x)); }); })) {}

ToTensor::ToTensor() : ToTensor(DataType::kNumberTypeFloat32) {}

ToTensor::ToTensor(const std::string& output_type)
    : TensorTransform(transform("ToTensor", [&] { return to_tensor(float_named(output_type)); })) {}

ToTensor::ToTensor(DataType output_type)
    : TensorTransform(transform("ToTensor", [&] { return to_tensor(dtype_of(output_type)); })) {}

}  // namespace mindspore::dataset::vision
