#pragma once

#include "include/api/types.h"
#include "ir/graph.h"
#include "runtime/observer.h"

namespace sporeling::api {

/// Shows a run of `graph` to a caller's callbacks, of which either may be empty. It refers to all three arguments.
/// An exception from a callback ends the run, as a refusal that names the node.
Observer observer_for(const Graph& graph, const mindspore::MSKernelCallBack& before,
                      const mindspore::MSKernelCallBack& after);

}  // namespace sporeling::api
