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
  /// Those that a branch, a loop or a shape that depends on data decides are left out.
  std::optional<double> flops;
  std::string instruction_set;  ///< Whose kernels this model runs. On a GPU, "OpenCL: " and the device's name.
  std::string precision;        ///< "fp32", unless `SetEnableFP16` has made it "bf16", or on a GPU "fp16".
  /// Of each input, as the file declares it: -1 for an open extent, and {-2} for an open rank.
  std::vector<std::vector<int64_t>> declared_shapes;
  std::vector<std::string> signatures;  ///< The keys of a TFLite model's.
};

/// One step of a run, which may stand for several of the file's nodes.
struct StepProfile {
  /// What ran, and at what size. It begins with "gpu " if it ran there, and its time is then the device's own. The rest
  /// of the wording may change between releases.
  std::string kernel;
  std::string node;  ///< The name of the file's node that it came from.
  double flops = 0;
  double seconds = 0;
};

struct OutputError {
  std::string name;
  /// The L2 norm of the difference from the reference, over the reference's. Infinite if a NaN, an infinity or an
  /// integer on either side has no equal on the other.
  double error = 0;
};

/// The first of the file's nodes whose error is enough to put an output past the tolerance.
struct PartingNode {
  std::string name;
  std::string type;
  std::string output;            ///< The name of its first output, since a node need not have a name of its own.
  double error = 0;              ///< The largest among its outputs.
  bool only_when_fused = false;  ///< Run node by node, the model agrees. This is the last node of the fused group.
};

struct CheckReport {
  std::vector<OutputError> outputs;
  bool agrees = false;                 ///< No output's error is above the tolerance.
  std::optional<PartingNode> parting;  ///< None if they agree, or if no node computes the outputs that do not.
};

struct SupportedOperator {
  std::string format;  ///< With its domain and versions.
  std::string name;
  std::string attributes;  ///< Separated by spaces.
  std::string remark;      ///< Empty unless it is refused: "never run upstream".
};

/// Every operator that a model may have, and the rest of the .ms schemas', by format and then by name.
MS_API std::vector<SupportedOperator> SupportedOperators();

/// Has the next `Build` of a TFLite model take this signature, whose names and order the inputs and outputs then have.
/// Otherwise it takes the first subgraph, with its tensors' own names.
MS_API mindspore::Status ChooseSignature(mindspore::Model& model, const std::string& key);

/// Describes a built model.
MS_API mindspore::Status Summarize(const mindspore::Model& model, ModelSummary* summary);

/// Runs the model once on its own input tensors, as `Predict` does, and times each step.
MS_API mindspore::Status Profile(mindspore::Model& model, std::vector<StepProfile>* steps);

/// Runs the model on its own input tensors as `Predict` does, and again by each operator's plain definition, which is
/// far slower and keeps every value in memory. To disagree is no failure: the report says so. The model's outputs keep
/// their values.
MS_API mindspore::Status Check(mindspore::Model& model, double tolerance, CheckReport* report);

/// The name of the instruction set whose kernels this process runs at full precision.
MS_API std::string InstructionSet();

/// What a thread count of 0 stands for: the physical cores that this thread may use, within the process's CPU quota.
MS_API int DefaultThreads();

/// This library's release, as "major.minor.patch".
MS_API std::string ProductVersion();

}  // namespace sporeling
