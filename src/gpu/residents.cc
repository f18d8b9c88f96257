#include "gpu/residents.h"

#include <algorithm>
#include <cmath>

#include "base/small_floats.h"
#include "ir/ops/elementwise.h"

namespace sporeling::gpu {
namespace {

bool fits_halves(const Tensor& tensor) {
  const double largest = largest_finite(DType::kF16);
  return tensor.dtype() == DType::kF32 && std::ranges::none_of(tensor.elements<const float>(), [&](float value) {
           return std::isfinite(value) && std::abs(value) > largest;
         });
}

}  // namespace

std::shared_ptr<const Resident> Residents::find(const std::shared_ptr<const void>& source, const std::string& form,
                                                bool may_round, const std::function<Tensor()>& make) {
  const std::lock_guard lock(mutex_);
  if (known_.size() > 2 * known_after_sweep_) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
    known_after_sweep_ = known_.size();
  }
  std::weak_ptr<const Resident>& entry = known_[{source.get(), form}];
  if (std::shared_ptr<const Resident> kept = entry.lock()) return kept;
  Tensor tensor = make();
  if (stores_halves_ && may_round && fits_halves(tensor)) tensor = result_of(Cast{DType::kF16}, std::array{tensor});
  auto resident = std::make_shared<const Resident>(Resident{
      device_.allocate(static_cast<int64_t>(byte_size(tensor.type())), tensor.bytes()), tensor.dtype(), source});
  entry = resident;
  return resident;
}

}  // namespace sporeling::gpu
