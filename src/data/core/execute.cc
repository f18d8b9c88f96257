#include "include/dataset/execute.h"

#include "data/core/boundary.h"
#include "data/core/operation.h"
#include "include/dataset/config.h"

namespace mindspore::dataset {

using namespace sporeling::data;

Execute::Execute(detail::Parsed, const std::vector<Operation>& operations, MapTargetDevice device_type, uint32_t)
    : operation_(transform({},
                           [&] {
                             check(device_type == MapTargetDevice::kCpu, "transforms run on the CPU only");
                             return in_turn(steps_of(operations));
                           })),
      seed_(config::get_seed()),
      calls_(std::make_shared<std::atomic<uint64_t>>()) {}

Status Execute::operator()(const std::vector<MSTensor>& input_tensor_list, std::vector<MSTensor>* out) {
  return status_of([&] {
    const Step& step = step_of(operation_);
    check(!input_tensor_list.empty(), "there are no inputs");
    Row row = take(input_tensor_list);
    Random random = Random(seed_).branch((*calls_)++);
    step(row, random);
    non_null(out, "the output") = give(row);
  });
}

Status Execute::operator()(const MSTensor& input, MSTensor* output) {
  std::vector<MSTensor> outputs;
  if (Status status = (*this)({input}, &outputs); !status) return status;
  return status_of([&] { non_null(output, "the output") = outputs.front(); });
}

Status Execute::Run(const std::vector<std::shared_ptr<Execute>>& data_graph, const std::vector<MSTensor>& inputs,
                    std::vector<MSTensor>* outputs) {
  std::vector<MSTensor> row = inputs;
  for (const std::shared_ptr<Execute>& each : data_graph) {
    if (Status status = status_of([&] { non_null(each.get(), "an Execute"); }); !status) return status;
    if (Status status = (*each)(row, &row); !status) return status;
  }
  return status_of([&] { non_null(outputs, "the output") = row; });
}

}  // namespace mindspore::dataset
