#pragma once

#include <string>

#include "bench.h"
#include "check.h"
#include "include/sporeling/devices.h"
#include "info.h"

namespace sporeling::cli {

/// The documents that `--json` prints. They are pure ASCII, with U+FFFD for each invalid byte of a name.
std::string to_json(const ModelInfo& info);
std::string to_json(const std::vector<GpuDevice>& devices);
std::string to_json(const BenchResult& result);
std::string to_json(const CheckResult& result);

}  // namespace sporeling::cli
