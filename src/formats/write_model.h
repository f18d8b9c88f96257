#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/encryption.h"
#include "ir/graph.h"

namespace sporeling {

struct WriteOptions {
  enum class Format { kMs, kOnnx };

  Format format = Format::kMs;
  bool halves_weights = false;
  std::vector<std::string> outputs;     ///< The tensors to cut the model at, if any.
  std::map<std::string, Shape> shapes;  ///< For the inputs of these names, in the order of axes that they have now.
  std::map<std::string, std::string> input_names;  ///< New ones, by the present ones.
  /// If set, each one of four axes gets its channels last, or second.
  std::optional<bool> inputs_have_channels_last;
  std::optional<bool> outputs_have_channels_last;
  /// Those of int64 become int32.
  bool narrows_inputs = false;
  bool narrows_outputs = false;
  Secret secret;
};

struct WrittenModel {
  std::string bytes;
  std::vector<std::string> notes;  ///< Where it behaves otherwise than its source.
};

/// `source` is as it was read. Fails with `kUnsupported`, naming every node that the format cannot express.
WrittenModel write_model(const Graph& source, const WriteOptions& options);

}  // namespace sporeling
