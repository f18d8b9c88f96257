#pragma once

#include "include/c_api/ms/node.h"
#include "ir/ops/foreign.h"

namespace sporeling::api::graph {

/// Loads the function that `info` names. Refers to nothing of `info` afterwards.
std::shared_ptr<const Foreign> load_operator(const CustomOpInfo& info);

}  // namespace sporeling::api::graph
