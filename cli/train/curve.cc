#include "curve.h"

#include <algorithm>
#include <vector>

#include "../files.h"
#include "../text.h"

namespace sporeling::cli {
namespace {

std::string as_csv(std::span<const CurvePoint> points, int64_t steps_per_epoch) {
  std::string csv = "step,epoch,loss,learning_rate\n";
  for (int64_t i = 0; i < std::ssize(points); ++i)
    csv += text("{},{},{},{}\n", i + 1, i / steps_per_epoch + 1, points[i].loss, points[i].learning_rate);
  return csv;
}

std::string as_svg(std::span<const CurvePoint> points) {
  constexpr double kLeft = 70;
  constexpr double kTop = 20;
  constexpr size_t kWidth = 600;
  constexpr double kHeight = 300;
  // Steps that would share a pixel are drawn as their mean.
  std::vector<double> means(std::min(points.size(), kWidth));
  for (size_t i = 0; i < means.size(); ++i) {
    const size_t first = i * points.size() / means.size();
    const size_t count = (i + 1) * points.size() / means.size() - first;
    for (const CurvePoint& point : points.subspan(first, count)) means[i] += point.loss / static_cast<double>(count);
  }
  double highest = 1e-30;
  for (const double mean : means) highest = std::max(highest, mean);

  std::string svg =
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="700" height="370" font-family="sans-serif" font-size="12">)"
      "\n"
      R"(<title>Loss by step</title><rect width="700" height="370" fill="white"/>)"
      "\n";
  const auto label = [&](double x, double y, const char* anchor, const std::string& words) {
    svg += text(R"(<text x="{}" y="{}" text-anchor="{}">{}</text>{})", x, y, anchor, words, '\n');
  };
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const double y = kTop + kHeight * (1 - share);
    svg += text(R"(<path d="M{} {}h{}" stroke="#ddd"/>)", kLeft, y, kWidth);
    label(kLeft - 8, y + 4, "end", text("{:.3g}", highest * share));
  }
  label(kLeft, kTop + kHeight + 20, "start", "1");
  label(kLeft + kWidth / 2.0, kTop + kHeight + 36, "middle", "Loss by step");
  label(kLeft + kWidth, kTop + kHeight + 20, "end", with_commas(points.size()));
  svg += R"(<polyline fill="none" stroke="#1b6e53" stroke-width="1.5" points=")";
  const double spacing = kWidth / std::max(static_cast<double>(means.size()) - 1, 1.0);
  for (size_t i = 0; i < means.size(); ++i)
    svg += text("{:.1f},{:.1f} ", kLeft + spacing * static_cast<double>(i), kTop + kHeight * (1 - means[i] / highest));
  return svg + "\"/>\n</svg>\n";
}

}  // namespace

void write_curve(const std::string& path, std::span<const CurvePoint> points, int64_t steps_per_epoch) {
  replace_file(path, {path.ends_with(".svg") ? as_svg(points) : as_csv(points, steps_per_epoch)});
}

}  // namespace sporeling::cli
