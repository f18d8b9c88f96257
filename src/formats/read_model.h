#pragma once

#include <memory>
#include <string>

#include "base/file_bytes.h"
#include "formats/custom.h"
#include "formats/encryption.h"
#include "formats/ms/outline.h"
#include "ir/graph.h"

namespace sporeling {

struct ReadOptions {
  std::string signature;  ///< Chooses one of a TFLite model's.
  Secret secret;
  CustomResolver resolve_custom;  ///< For Custom nodes of .ms, and those of ONNX in domains that we do not know.
  ms::Reviser reviser;
  bool keeps_weights = false;  ///< As `Builder` does. A file that has optimisers in it always keeps them.
};

/// Reads a model of any format that we know, which its content tells. The graph's constants may be on loan from `file`.
/// Fails with `kUnsupported`, naming every node at fault, or with `kInvalidModel`.
Graph read_model(std::shared_ptr<const FileBytes> file, const ReadOptions& options = {});

}  // namespace sporeling
