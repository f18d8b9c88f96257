#pragma once

#include <cstdint>

#include "../stopwatch.h"

namespace sporeling::cli {

/// One line on standard error that is drawn over and over, if that is a terminal.
class ProgressBar {
 public:
  /// The time left is estimated from the steps after `done`.
  ProgressBar(int64_t done, int64_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(int64_t done, double loss);
  /// Makes way for other text.
  void clear();

 private:
  int64_t first_;
  int64_t total_;
  bool is_terminal_;
  Stopwatch stopwatch_;
  double shown_at_ = -1;
};

}  // namespace sporeling::cli
