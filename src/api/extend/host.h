#pragma once

#include "include/api/context.h"
#include "include/sporeling/text_files.h"

namespace sporeling::api {

/// What one model's kernels may point to, and so what outlives them.
struct Host {
  mindspore::Context context;
  Config config;
  std::shared_ptr<mindspore::AbstractDelegate> delegate;
};

}  // namespace sporeling::api
