#pragma once

#include <string>

#include "include/api/model.h"

namespace sporeling::cli {

struct Thresholds {
  double bias = 0;     ///< In percent.
  double cosine = -2;  ///< Below -1 it is not looked at.
};

/// The mean relative error of the elements that are off, and of those alone.
double bias_of(const std::vector<double>& got, const std::vector<double>& expected);

/// Compares the model's outputs with a file of expected ones, as upstream's benchmark does, prints what that does, and
/// fails if they are too far apart.
void check_accuracy(mindspore::Model& model, const std::string& path, const Thresholds& thresholds);

}  // namespace sporeling::cli
