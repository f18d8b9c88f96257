#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "include/api/status.h"
#include "include/api/types.h"
#include "include/sporeling/inspect.h"

namespace sporeling {

/// The losses and the optimisers are PyTorch's. A loss is the batch's mean. If the model ends in the softmax or the
/// sigmoid that the loss begins with, the loss reads what goes into that.
struct TrainOptions {
  enum class Loss { kCrossEntropy, kBinaryCrossEntropy, kSquaredError };
  enum class Optimizer { kSgd, kAdam, kAdamW };
  enum class Schedule { kConstant, kStep, kCosine };

  Loss loss = Loss::kCrossEntropy;
  Optimizer optimizer = Optimizer::kSgd;
  float learning_rate = 1e-3F;
  float momentum = 0;  ///< SGD's.
  float beta1 = 0.9F;  ///< These three are Adam's.
  float beta2 = 0.999F;
  float epsilon = 1e-8F;
  float weight_decay = 0;
  float clip_norm = 0;       ///< If positive, the largest L2 norm of all the gradients together.
  int64_t accumulation = 1;  ///< The steps whose mean gradient makes one update.

  /// `kStep` multiplies the rate by `gamma` after each `period` of updates. `kCosine` takes it to zero over one period.
  Schedule schedule = Schedule::kConstant;
  int64_t period = 0;
  float gamma = 0.1F;

  /// Names, or patterns as a shell has them. With no `trained`, every weight is trained that is not `frozen`.
  std::vector<std::string> trained;
  std::vector<std::string> frozen;
  /// If not 0 nor what the model has, its last layer is replaced by a new one with so many outputs, which is always
  /// trained.
  int64_t classes = 0;

  bool dropout = true;  ///< Whether the file's Dropout nodes drop.
  uint64_t seed = 0;    ///< For those, and for a new last layer.
  int threads = 0;      ///< 0 is one for each core.
};

/// Fine-tunes a model of any format, by the first of its outputs. For one thread at a time. Results have the same bits
/// at any number of threads.
class MS_API Trainer {
 public:
  struct Score {
    double loss = 0;
    int64_t right = 0;  ///< Of `count` classifications; none under squared error.
    int64_t count = 0;
  };

  Trainer();
  Trainer(Trainer&&) noexcept;
  Trainer& operator=(Trainer&&) noexcept;
  ~Trainer();

  mindspore::Status Load(const std::string& path, const mindspore::Key& key = {},
                         const std::string& key_mode = mindspore::kDecModeAesGcm);
  /// With no data, and as the file declares them.
  std::vector<mindspore::MSTensor> GetInputs() const;

  /// Differentiates the model for a batch of these shapes, and names any node that has no gradient. Later batches may
  /// differ. After a failure the model must be loaded again.
  mindspore::Status Build(const TrainOptions& options, const std::vector<std::vector<int64_t>>& input_shapes);

  /// Trains on one batch. `labels` has the first output's shape, or for cross-entropy may be class numbers. A loss that
  /// is not finite is an error, and changes nothing. `profile`, if given, gets the time of each step but the update.
  mindspore::Status Step(const std::vector<mindspore::MSTensor>& inputs, const mindspore::MSTensor& labels,
                         Score* score = nullptr, std::vector<StepProfile>* profile = nullptr);
  /// The same as in inference, and without learning.
  mindspore::Status Evaluate(const std::vector<mindspore::MSTensor>& inputs, const mindspore::MSTensor& labels,
                             Score* score);
  /// Updates by the gradients that have been accumulated so far.
  mindspore::Status Flush();
  /// Frees the activations and the latest step's gradients, until the next step takes that memory again.
  mindspore::Status ReleaseMemory();
  /// That of the next update.
  float GetLearningRate() const;

  /// Copies of the trained weights, and of their gradients from the latest step, under the names in the file.
  std::vector<mindspore::MSTensor> GetWeights() const;
  std::vector<mindspore::MSTensor> GetGradients() const;
  mindspore::Status SetWeights(const std::vector<mindspore::MSTensor>& weights);
  /// Updates by these, which are like `GetGradients`' own.
  mindspore::Status ApplyGradients(const std::vector<mindspore::MSTensor>& gradients);

  /// A checkpoint has the weights, the optimiser's state, and whatever `position` says of the caller's data. It is
  /// written whole or not at all, and loads into a trainer that was built in the same way.
  mindspore::Status SaveCheckpoint(const std::string& path, const std::vector<int64_t>& position = {}) const;
  mindspore::Status LoadCheckpoint(const std::string& path, std::vector<int64_t>* position = nullptr);
  /// Writes a model for inference. The extension is .onnx or .ms.
  mindspore::Status Export(const std::string& path) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace sporeling
