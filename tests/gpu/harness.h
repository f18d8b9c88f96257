#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpu/accelerator.h"
#include "gpu/device.h"
#include "runtime/session.h"
#include "support/sketch.h"

namespace sporeling::gpu {

/// Which tiles, vectors and teams are chosen. Any device can run both.
enum class Style { kAsOnACpu, kAsOnAGpu };

/// The first device, said to be of that style, with low limits on groups and local memory if it is a GPU's.
Description description_as(Style style);
/// The same, open for as long as the process lasts, and with no cache on disk.
Device& device_as(Style style);

Session session_on(Device& device, const Graph& graph, const Options& options = {});

/// The steps of one run on those inputs.
std::vector<StepTime> profile_of(Session& session, std::span<const Tensor> inputs);
/// Their names, a line each.
std::string steps_in(Session& session, std::span<const Tensor> inputs);

/// Adds a failure, with the graph, unless its outputs are the reference's. Gives the names of its steps.
std::string check_on(Device& device, const Graph& graph, std::span<const Tensor> inputs, const Options& options = {});

}  // namespace sporeling::gpu
