// `Model::Train` and `Evaluate`. They hold no lock between calls, so a callback may do what any caller can.

#include "api/failure.h"
#include "api/train/weights.h"
#include "include/api/model.h"

namespace mindspore {
namespace {

using namespace sporeling::api;

void must(const Status& status) {
  if (!status) refuse(status.StatusCode(), status.GetErrDescription());
}

/// Returns false for a last batch that is too short.
bool fill_inputs(std::vector<MSTensor> inputs, const std::vector<MSTensor>& row) {
  if (row.size() != inputs.size())
    refuse(kLiteInputTensorError, "the model has ", inputs.size(), " inputs, but the data have ", row.size(),
           " columns");
  for (size_t i = 0; i < row.size(); ++i) {
    const sporeling::Tensor column = elements_of(row[i]);
    inputs[i].MutableData();
    const sporeling::Tensor input = elements_of(inputs[i]);
    const bool is_alike = column.dtype() == input.dtype() || (is_integer(column.dtype()) && is_integer(input.dtype()) &&
                                                              size_of(column.dtype()) == size_of(input.dtype()));
    if (is_alike && column.count() == input.count()) {
      std::copy_n(column.bytes(), inputs[i].DataSize(), static_cast<std::byte*>(inputs[i].MutableData()));
      continue;
    }
    const bool has_rows = !column.shape().empty() && !input.shape().empty() && column.shape()[0] < input.shape()[0];
    if (is_alike && has_rows && column.count() * input.shape()[0] == input.count() * column.shape()[0]) return false;
    refuse(kLiteInputTensorError, "input '", inputs[i].Name(), "' is ", input.type(), ", but the column '",
           row[i].Name(), "' is ", column.type());
  }
  return true;
}

void run_epochs(Model& model, bool trains, int epochs, RowSource* source,
                const std::vector<TrainCallBack*>& callbacks) {
  if (epochs < 0) refuse(kLiteParamInvalid, "the number of epochs is negative");
  for (TrainCallBack* callback : callbacks) non_null(callback, "a callback");
  const RowSource::Reader read = non_null(source, "the data set").OpenRows();
  must(model.SetTrainMode(trains));
  const std::vector<Metrics*> metrics = trains ? std::vector<Metrics*>() : model.GetMetrics();
  TrainCallBackData data(trains, 0, 0, &model);
  const auto tell = [&](void (TrainCallBack::*event)(const TrainCallBackData&)) {
    for (TrainCallBack* callback : callbacks) (callback->*event)(data);
  };
  for (Metrics* metric : metrics) metric->Clear();
  tell(&TrainCallBack::Begin);
  for (bool stops = false; !stops && epochs-- > 0; data.epoch_ += !stops && epochs > 0 ? 1 : 0) {
    data.step_ = 0;
    tell(&TrainCallBack::EpochBegin);
    unsigned int step = trains ? 0 : 1;
    for (std::vector<MSTensor> row; must(read(&row)), !row.empty();) {
      if (!fill_inputs(model.GetInputs(), row)) continue;
      data.step_ = step++;
      tell(&TrainCallBack::StepBegin);
      must(model.Predict());
      for (Metrics* metric : metrics) metric->UpdateWith(model.GetInputs(), model.GetOutputs());
      tell(&TrainCallBack::StepEnd);
    }
    for (TrainCallBack* callback : callbacks) {
      const CallbackRetValue answer = callback->EpochEnd(data);
      if (answer == kExit) refuse(kLiteError, "a callback has ended the loop after epoch ", data.epoch_ + 1);
      stops = stops || answer == kStopTraining;
    }
  }
  tell(&TrainCallBack::End);
}

}  // namespace

Status Model::Train(int epochs, const std::shared_ptr<RowSource>& ds, const std::vector<TrainCallBack*>& cbs) {
  return status_of([&] { run_epochs(*this, true, epochs, ds.get(), cbs); });
}

Status Model::Evaluate(const std::shared_ptr<RowSource>& ds, const std::vector<TrainCallBack*>& cbs) {
  return status_of([&] { run_epochs(*this, false, 1, ds.get(), cbs); });
}

}  // namespace mindspore
