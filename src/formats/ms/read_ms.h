#pragma once

#include <memory>
#include <string_view>

#include "base/file_bytes.h"
#include "formats/custom.h"
#include "formats/ms/outline.h"
#include "ir/graph.h"

namespace sporeling::ms {

/// Of either schema. The oldest files have no identifier, but start with a small offset, which no other format can.
bool is_ms(std::string_view content);

/// As `read_model`.
Graph read_ms(std::shared_ptr<const FileBytes> file, const CustomResolver& resolve_custom, const Reviser& reviser,
              bool keeps_weights = false);

}  // namespace sporeling::ms
