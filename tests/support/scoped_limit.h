#pragma once

#include <gtest/gtest.h>

#include "include/sporeling/limits.h"

namespace sporeling {

/// Changes one of the process's limits for as long as it lives.
class ScopedLimit {
 public:
  ScopedLimit(const char* name, int64_t value) : name_(name), before_(SporelingGetLimit(name)) {
    EXPECT_EQ(SporelingSetLimit(name, value), kMSStatusSuccess);
  }
  ScopedLimit(const ScopedLimit&) = delete;
  ScopedLimit& operator=(const ScopedLimit&) = delete;
  ~ScopedLimit() { SporelingSetLimit(name_, before_); }

 private:
  const char* name_;
  int64_t before_;
};

}  // namespace sporeling
