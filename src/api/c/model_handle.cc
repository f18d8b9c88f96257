#include "api/c/model_handle.h"

namespace sporeling::api {

TensorList list_of(MSTensorHandleArray array) {
  if (array.handle_num > 0) non_null(array.handle_list, "the list of inputs");
  return {array.handle_num, [handles = array.handle_list](size_t index) -> const MSTensor& {
            return non_null(static_cast<TensorHandle*>(handles[index]), "one of the inputs").tensor;
          }};
}

std::vector<MSTensor> tensors_of(MSTensorHandleArray array) {
  const TensorList list = list_of(array);
  std::vector<MSTensor> tensors;
  for (size_t i = 0; i < list.count; ++i) tensors.push_back(list.at(i));
  return tensors;
}

mindspore::MSKernelCallBack adapt(MSKernelCallBackC callback) {
  if (callback == nullptr) return nullptr;
  return [callback](const std::vector<MSTensor>& inputs, const std::vector<MSTensor>& outputs,
                    mindspore::MSCallBackParam node) {
    return callback(HandleArray(inputs).view(), HandleArray(outputs).view(),
                    {node.node_name.data(), node.node_type.data()});
  };
}

}  // namespace sporeling::api
