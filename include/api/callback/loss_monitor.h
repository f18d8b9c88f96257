#pragma once

#include <climits>
#include <cmath>

#include "include/api/callback/epoch_means.h"
#include "include/api/model.h"

namespace mindspore {

/// The loss is the first output that is one float.
class LossMonitor : public EpochMeans {
 public:
  explicit LossMonitor(int print_every_n_steps = INT_MAX) : EpochMeans("Loss", print_every_n_steps) {}

  const std::vector<GraphPoint>& GetLossPoints() const { return points(); }

 private:
  float Measure(Model& model) override {
    for (MSTensor& output : model.GetOutputs()) {
      if (output.ElementNum() == 1 && output.DataType() == DataType::kNumberTypeFloat32)
        return *static_cast<float*>(output.MutableData());
    }
    return NAN;
  }
};

}  // namespace mindspore
