#include "include/c_api/model_c.h"

#include <algorithm>
#include <optional>
#include <span>

#include "api/c/handles.h"
#include "api/c/model_handle.h"
#include "api/failure.h"
#include "api/model_access.h"

namespace {

using namespace sporeling::api;

/// Makes the C++ call in `build`, once the arguments that only C can get wrong are checked.
template <typename Build>
MSStatus build_with(MSModelHandle model, const void* source, MSContextHandle context, const Build& build) {
  mindspore::Status built;
  const mindspore::Status checked = sporeling::api::status_of([&] {
    ModelHandle& handle = ModelHandle::of(model);
    non_null(static_cast<const char*>(source), "the model's path or buffer");
    built = build(handle.model(), handle.take(context));
  });
  return to_c(checked ? built : checked);
}

std::vector<int64_t> extents(const MSShapeInfo& info) {
  if (info.shape_num > MS_MAX_SHAPE_NUM) {
    refuse(mindspore::kLiteInputParamInvalid, "a shape has ", info.shape_num, " axes, but room for ", MS_MAX_SHAPE_NUM);
  }
  std::vector<int64_t> shape(info.shape, info.shape + info.shape_num);
  for (const int64_t extent : shape) {
    if (extent < 0) refuse(mindspore::kLiteInputParamInvalid, "a shape has the negative extent ", extent);
  }
  return shape;
}

}  // namespace

MSModelHandle MSModelCreate() {
  return value_of([] { return new ModelHandle; });
}

void MSModelDestroy(MSModelHandle* model) {
  if (model != nullptr) delete static_cast<ModelHandle*>(std::exchange(*model, nullptr));
}

MSStatus MSModelBuild(MSModelHandle model, const void* model_data, size_t data_size, MSModelType /*model_type*/,
                      MSContextHandle model_context) {
  return build_with(model, model_data, model_context, [&](mindspore::Model& target, const auto& context) {
    return target.Build(model_data, data_size, mindspore::kUnknownType, context);
  });
}

MSStatus MSModelBuildFromFile(MSModelHandle model, const char* model_path, MSModelType /*model_type*/,
                              MSContextHandle model_context) {
  return build_with(model, model_path, model_context, [&](mindspore::Model& target, const auto& context) {
    return target.Build(model_path, mindspore::kUnknownType, context);
  });
}

MSStatus MSModelResize(MSModelHandle model, MSTensorHandleArray inputs, MSShapeInfo* shape_infos,
                       size_t shape_info_num) {
  return to_c(sporeling::api::status_of([&] {
    const ModelAccess access(ModelHandle::of(model).model());
    if (shape_info_num > 0) non_null(shape_infos, "the list of shapes");
    std::vector<std::vector<int64_t>> shapes;
    shapes.reserve(shape_info_num);
    for (const MSShapeInfo& info : std::span(shape_infos, shape_info_num)) shapes.push_back(extents(info));
    access.to_run().resize(list_of(inputs), shapes);
  }));
}

size_t MSModelCalcWorkspaceSize(MSModelHandle model) {
  return value_of([&] {
    const ModelAccess access(ModelHandle::of(model).model());
    const sporeling::Session& session = access.to_read().session();
    if (!session.is_sized())
      refuse(mindspore::kLiteInputTensorError, "the model's inputs have open extents: resize it first");
    return session.workspace_bytes();
  });
}

void MSModelSetWorkspace(MSModelHandle model, void* workspace, size_t workspace_size) {
  value_of([&] {
    ModelHandle& handle = ModelHandle::of(model);
    handle.outputs();  // The first run would allocate their handles.
    ModelAccess(handle.model())
        .to_run()
        .borrow_workspace({static_cast<std::byte*>(workspace), workspace != nullptr ? workspace_size : 0});
  });
}

MSStatus MSModelPredict(MSModelHandle model, MSTensorHandleArray inputs, MSTensorHandleArray* outputs,
                        MSKernelCallBackC before, MSKernelCallBackC after) {
  return to_c(sporeling::api::status_of([&] {
    non_null(outputs, "the array for the outputs") = {};
    ModelHandle& handle = ModelHandle::of(model);
    *outputs = handle.outputs().view();
    ModelAccess(handle.model()).to_run().predict(list_of(inputs), adapt(before), adapt(after));
  }));
}

MSTensorHandleArray MSModelGetInputs(MSModelHandle model) {
  return value_of([&] { return ModelHandle::of(model).inputs().view(); });
}

MSTensorHandleArray MSModelGetOutputs(MSModelHandle model) {
  return value_of([&] { return ModelHandle::of(model).outputs().view(); });
}

MSTensorHandle MSModelGetInputByTensorName(MSModelHandle model, const char* tensor_name) {
  return value_of([&] {
    ModelHandle& handle = ModelHandle::of(model);
    return handle.inputs().find(handle.model().GetInputByTensorName(&non_null(tensor_name, "the name")));
  });
}

MSTensorHandle MSModelGetOutputByTensorName(MSModelHandle model, const char* tensor_name) {
  return value_of([&] {
    ModelHandle& handle = ModelHandle::of(model);
    return handle.outputs().find(handle.model().GetOutputByTensorName(&non_null(tensor_name, "the name")));
  });
}
