#include "data/audio/signal.h"

#include "data/image/moves.h"

namespace sporeling::data {

Step on_signals(int rank, std::function<Tensor(const Tensor&, Random&)> change) {
  return [rank, change = std::move(change)](Row& row, Random& random) {
    for (Tensor& column : row) {
      expect(column.dtype() != DType::kString && column.shape().rank() >= rank && column.count() > 0,
             "the input must be a ", rank > 1 ? "spectrogram" : "waveform", ", but is ", column.type());
      const bool is_wide = column.dtype() == DType::kF64;
      column = change(is_wide ? column.clone() : cast(column, DType::kF64), random);
      if (!is_wide && column.dtype() == DType::kF64) column = cast(column, DType::kF32);
    }
  };
}

Tensor map_entries(const Tensor& signal, int rank, const Shape& extents,
                   const std::function<void(Values from, Values to)>& change) {
  Shape shape = signal.shape().slice(0, signal.shape().rank() - rank);
  const int64_t count = element_count(shape);
  for (const int64_t extent : extents) shape.push_back(extent);
  Tensor result = Tensor::zeros({DType::kF64, shape});
  const auto part = [count](const Tensor& tensor, int64_t index) {
    return tensor.elements<double>().subspan(index * (tensor.count() / count), tensor.count() / count);
  };
  for (int64_t i = 0; i < count; ++i) change(part(signal, i), part(result, i));
  return result;
}

Step on_samples(std::function<double(double)> change) {
  return on_signals(0, [change = std::move(change)](const Tensor& signal, Random&) {
    for (double& sample : signal.elements<double>()) sample = change(sample);
    return signal;
  });
}

double sample_at(Values signal, int64_t position, mindspore::dataset::BorderType border) {
  if (position < 0 || position >= std::ssize(signal)) position = border_index(position, std::ssize(signal), border);
  return position < 0 ? 0 : signal[position];
}

}  // namespace sporeling::data
