#pragma once

#include <vector>

#include "include/api/types.h"

namespace mindspore {

/// `Model::Evaluate` clears it, and then shows it the inputs and the outputs of each batch.
class Metrics {
 public:
  virtual ~Metrics() = default;

  virtual void Clear() {}
  virtual float Eval() { return 0; }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): overrides have upstream's signature.
  virtual void Update(std::vector<MSTensor*> /*inputs*/, std::vector<MSTensor*> /*outputs*/) {}

  void UpdateWith(std::vector<MSTensor> inputs, std::vector<MSTensor> outputs) {
    const auto addresses = [](std::vector<MSTensor>& tensors) {
      std::vector<MSTensor*> all(tensors.size());
      for (size_t i = 0; i < all.size(); ++i) all[i] = &tensors[i];
      return all;
    };
    Update(addresses(inputs), addresses(outputs));
  }
};

}  // namespace mindspore
