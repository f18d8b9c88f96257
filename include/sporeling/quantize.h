#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "include/mindapi/base/type_id.h"
#include "include/sporeling/convert.h"

namespace sporeling {

struct QuantizeOptions {
  enum class Mode {
    kWeight,   ///< Weights become integers, and the arithmetic stays float.
    kDynamic,  ///< Matrix products also round their data to bytes, over the range that each run finds.
    kFull,     ///< Convolutions do too, and the ranges are those that the samples show.
  };
  /// How the range of a value is chosen.
  enum class Calibration {
    kMinMax,
    kKl,        ///< Clipped to where its histogram loses the least information.
    kOutliers,  ///< Without the 0.001% of its elements at each end.
  };

  Mode mode = Mode::kWeight;
  /// With a sign, the steps lie evenly round zero. Without, each scale has a zero point, which gains most below 8 bits.
  /// More than 8 bits are only for `kWeight`.
  mindspore::QuantDataType weight_type = mindspore::kQuantDataTypeInt8;
  /// If positive, each layer gets the fewest bits, up to the type's, at which its weights have no more relative error.
  double weight_error = 0;
  bool per_channel = true;  ///< Each output channel has a scale of its own.
  bool per_row = false;     ///< In `kDynamic`, so has each row of data. Only .ms has that.
  /// Moves each bias by what the weights' rounding adds to the mean of its channel over the samples.
  bool bias_correction = true;
  Calibration calibration = Calibration::kMinMax;

  /// Each has a tensor for every input of the model. `kFull` needs one at least. Given four or more, every fourth only
  /// measures the error, and the rest only calibrate.
  std::vector<std::vector<mindspore::MSTensor>> samples;
  /// The most harmful nodes stay in float, until no output's `worst_channel` is above this. It is an error if that
  /// leaves none to quantize.
  std::optional<double> max_error;

  // These stay in float in any case.
  std::vector<std::string> skipped_nodes;
  int64_t least_weights = 0;   ///< The layers with fewer.
  int64_t least_channels = 0;  ///< The convolutions with fewer output channels.

  /// In `kFull`, int8 or uint8 in place of the float inputs or outputs.
  mindspore::DataType input_type = mindspore::DataType::kNumberTypeFloat32;
  mindspore::DataType output_type = mindspore::DataType::kNumberTypeFloat32;

  const std::atomic<bool>* cancel = nullptr;  ///< As in `RunLimits`, for the runs on the samples.
};

struct QuantizeReport {
  struct Output {
    std::string name;
    double error = 0;  ///< The L2 norm of the difference from the float model's output, over that one's.
    /// The largest such along its shortest axis but the first, if 64 elements or more lie across that, or else `error`.
    double worst_channel = 0;
  };
  struct Node {
    std::string name;
    int bits = 0;             ///< 0 if `max_error` has kept it in float.
    double weight_error = 0;  ///< Relative, in the L2 norm.
  };
  /// An element stands for `scale * (element - zero_point)`.
  struct BytePort {
    std::string name;
    double scale = 1;
    int zero_point = 0;
  };

  std::vector<Output> outputs;  ///< Empty without samples.
  size_t measured_samples = 0;
  bool were_held_out = false;  ///< Those samples had no part in calibration.
  std::vector<Node> nodes;
  std::vector<BytePort> byte_ports;
  std::vector<std::string> notes;  ///< As `Convert` gives them.
};

/// As `Convert`, with the convolutions, matrix products and tables quantized. ONNX is written with QuantizeLinear and
/// DequantizeLinear nodes round its float operators.
MS_API mindspore::Status QuantizeModel(const mindspore::Model& model, const ConvertOptions& conversion,
                                       const QuantizeOptions& options, mindspore::Buffer* quantized,
                                       QuantizeReport* report = nullptr);

}  // namespace sporeling
