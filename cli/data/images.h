#pragma once

#include <memory>

#include "../preparation.h"
#include "include/dataset/tensor_transform.h"

namespace sporeling::cli {

/// From decoded RGB pixels to one row of the input.
std::vector<std::shared_ptr<mindspore::dataset::TensorTransform>> image_transforms(const Port& input,
                                                                                   const Preparation& preparation);

/// The shape that those give, in the input's rank and with a batch of one.
Shape image_shape(const Port& input, Shape shape);

}  // namespace sporeling::cli
