#pragma once

#include "data/pipeline/node.h"

namespace sporeling::data {

/// A source whose rows can be read in any order.
struct Table {
  Names columns;
  int64_t size = 0;
  std::function<Sample(int64_t index)> sample;
  std::function<int64_t(int64_t index)> label;  ///< Null without classes.
  int64_t class_count = -1;
  std::map<std::string, int32_t> class_names;
};

Node sampled(const Table& table, const mindspore::dataset::SamplerArgument& sampler);

}  // namespace sporeling::data
