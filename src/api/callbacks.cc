#include "api/callbacks.h"

#include <chrono>
#include <exception>
#include <span>
#include <vector>

#include "api/failure.h"
#include "api/tensor_impl.h"

namespace sporeling::api {
namespace {

using mindspore::MSKernelCallBack;
using mindspore::MSTensor;
using Clock = std::chrono::steady_clock;

/// Lends the engine's tensors to a callback. A handle that it keeps has no data afterwards, and so cannot dangle.
class Loan {
 public:
  Loan(const Graph& graph, std::span<const Port> ports, std::span<const Tensor> tensors) {
    handles_.reserve(tensors.size());
    for (size_t index = 0; index < tensors.size(); ++index) {
      const Port& port = ports[index];
      const auto tensor = TensorImpl::of_model(port.name, tensors[index].type(), graph.has_channels_last);
      tensor->is_const = port.value != kNoValue && graph[port.value].is_constant();
      if (tensors[index].dtype() == DType::kString && tensors[index].bytes() != nullptr) {
        tensor->assign(tensors[index]);
      } else {
        tensor->data.borrow(tensors[index].bytes(), tensor->size().value_or(0));
      }
      handles_.emplace_back(tensor);
    }
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    for (const MSTensor& handle : handles_) handle.impl()->data = {};
  }

  const std::vector<MSTensor>& handles() const { return handles_; }

 private:
  std::vector<MSTensor> handles_;
};

void show(const MSKernelCallBack& callback, const Graph& graph, const Observation& seen, double milliseconds) {
  if (!callback) return;
  const Loan inputs(graph, seen.origin.inputs, seen.inputs);
  const Loan outputs(graph, seen.origin.outputs, seen.outputs);
  const mindspore::MSCallBackParam node{seen.origin.name, seen.origin.type, milliseconds};
  try {
    callback(inputs.handles(), outputs.handles(), node);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& exception) {
    refuse(mindspore::kLiteError, "the callback ", seen.has_run ? "after " : "before ", seen.origin,
           " threw: ", exception.what());
  }
}

}  // namespace

Observer observer_for(const Graph& graph, const MSKernelCallBack& before, const MSKernelCallBack& after) {
  return [&graph, &before, &after, start = Clock::time_point()](const Observation& seen) mutable {
    if (seen.has_run) {
      const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
      show(after, graph, seen, 1e3 * seen.device_seconds.value_or(seconds));
    } else {
      show(before, graph, seen, 0);
      start = Clock::now();
    }
  };
}

}  // namespace sporeling::api
