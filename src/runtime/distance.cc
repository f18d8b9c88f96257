#include "runtime/distance.h"

#include <cmath>
#include <limits>

#include "ir/elements.h"

namespace sporeling {
namespace {

constexpr double kMismatch = std::numeric_limits<double>::infinity();

bool are_equal_integers(const Tensor& a, const Tensor& b) {
  return a.dtype() == DType::kU64 ? load_all<uint64_t>(a) == load_all<uint64_t>(b)
                                  : load_all<int64_t>(a) == load_all<int64_t>(b);
}

bool are_equal_strings(const Tensor& a, const Tensor& b) {
  for (int64_t i = 0, count = a.count(); i < count; ++i) {
    if (a.string_at(i) != b.string_at(i)) return false;
  }
  return true;
}

}  // namespace

double distance(const Tensor& actual, const Tensor& expected) {
  if (actual.type() != expected.type()) return kMismatch;
  if (expected.dtype() == DType::kString) return are_equal_strings(actual, expected) ? 0 : kMismatch;
  if (!is_float(expected.dtype())) return are_equal_integers(actual, expected) ? 0 : kMismatch;
  // No square of a double overflows or vanishes as a long double.
  long double difference = 0;
  long double norm = 0;
  for (int64_t i = 0, count = expected.count(); i < count; ++i) {
    const long double got = load<double>(actual, i);
    const long double wanted = load<double>(expected, i);
    if (std::isfinite(got) && std::isfinite(wanted)) {
      difference += (got - wanted) * (got - wanted);
      norm += wanted * wanted;
    } else if (got != wanted && !(std::isnan(got) && std::isnan(wanted))) {
      return kMismatch;
    }
  }
  if (difference == 0) return 0;
  return norm == 0 ? kMismatch : static_cast<double>(std::sqrt(difference / norm));
}

}  // namespace sporeling
