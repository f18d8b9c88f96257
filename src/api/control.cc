#include "include/sporeling/control.h"

#include <malloc.h>

#include "api/failure.h"
#include "api/model_access.h"
#include "api/serve/workers.h"

namespace sporeling {
namespace {

/// Small blocks would otherwise stay with the C library.
void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace

mindspore::Status Predict(mindspore::Model& model, const std::vector<mindspore::MSTensor>& inputs,
                          std::vector<mindspore::MSTensor>* outputs, const RunLimits& limits) {
  return api::status_of([&] {
    std::vector<mindspore::MSTensor>& destination = api::non_null(outputs, "the vector for the outputs");
    const api::ModelAccess access(model);
    access.to_run().predict(api::TensorList::of(inputs), destination, nullptr, nullptr,
                            {limits.cancel, limits.deadline});
  });
}

mindspore::Status Predict(mindspore::ModelParallelRunner& runner, const std::vector<mindspore::MSTensor>& inputs,
                          std::vector<mindspore::MSTensor>* outputs, const RunLimits& limits) {
  return api::status_of([&] {
    api::Workers::of(runner)->predict(inputs, outputs, nullptr, nullptr, {limits.cancel, limits.deadline});
  });
}

mindspore::Status PeakMemory(const mindspore::Model& model, MemoryUse* use,
                             const std::vector<std::vector<int64_t>>& shapes) {
  return api::status_of([&] {
    MemoryUse& destination = api::non_null(use, "the memory use");
    const api::ModelAccess access(model);
    const Session& session = access.to_read().session();
    std::vector<Shape> wanted(shapes.begin(), shapes.end());
    for (size_t i = 0; shapes.empty() && i < session.input_types().size(); ++i)
      wanted.push_back(session.input_types()[i].shape);
    const Session::Footprint needs = session.footprint(wanted);
    destination = {needs.weights, needs.workspace, needs.ports, needs.is_complete};
  });
}

mindspore::Status ReleaseMemory(mindspore::Model& model) {
  return api::status_of([&] {
    api::ModelAccess(model).to_run().release_memory();
    trim_heap();
  });
}

mindspore::Status ReleaseMemory(mindspore::ModelParallelRunner& runner) {
  return api::status_of([&] {
    api::Workers::of(runner)->release_memory();
    trim_heap();
  });
}

}  // namespace sporeling
