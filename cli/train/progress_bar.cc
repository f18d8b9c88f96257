#include "progress_bar.h"

#include <unistd.h>

#include <cstdio>

#include "../text.h"

namespace sporeling::cli {

ProgressBar::ProgressBar(int64_t done, int64_t total)
    : first_(done), total_(total), is_terminal_(isatty(STDERR_FILENO) == 1) {}

void ProgressBar::show(int64_t done, double loss) {
  constexpr int kWidth = 24;
  const double now = stopwatch_.seconds();
  if (!is_terminal_ || now - shown_at_ < 0.1) return;
  shown_at_ = now;
  const auto left = static_cast<int64_t>(now / static_cast<double>(done - first_) * static_cast<double>(total_ - done));
  const std::string filled(static_cast<size_t>(kWidth * static_cast<double>(done) / static_cast<double>(total_)), '=');
  std::fputs(text("\r[{:<{}}] {}/{}  loss {:.4f}  {}:{:02}:{:02} left\x1b[K", filled, kWidth, done, total_, loss,
                  left / 3600, left / 60 % 60, left % 60)
                 .c_str(),
             stderr);
}

void ProgressBar::clear() {
  if (shown_at_ >= 0) std::fputs("\r\x1b[K", stderr);
  shown_at_ = -1;
}

}  // namespace sporeling::cli
