#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "include/api/model.h"

namespace sporeling {

struct OperatorCount {
  std::string type;
  size_t count = 0;
};

struct ModelSummary {
  std::vector<OperatorCount> operators;  ///< The file's nodes, commonest first.
  int64_t parameters = 0;                ///< The elements of the float constants that those nodes read, each once.
  size_t parameter_bytes = 0;
  /// The multiplies and adds of the convolutions and matrix products at the present sizes; none while any is dynamic.
  std::optional<double> flops;
};

/// One step of a run, which may stand for several of the file's nodes.
struct StepProfile {
  std::string kernel;  ///< What ran, and at what size. The wording may change between releases.
  std::string node;    ///< The name of the file's node that it came from.
  double flops = 0;
  double seconds = 0;
};

/// Describes a built model.
MS_API mindspore::Status Summarize(const mindspore::Model& model, ModelSummary* summary);

/// Runs the model once on its own input tensors, as `Predict` does, and times each step.
MS_API mindspore::Status Profile(mindspore::Model& model, std::vector<StepProfile>* steps);

/// The name of the instruction set whose kernels this process runs.
MS_API std::string InstructionSet();

/// This library's release, as "major.minor.patch".
MS_API std::string ProductVersion();

}  // namespace sporeling
