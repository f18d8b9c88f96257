#include "ir/constant.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/integers.h"
#include "ir/elements.h"
#include "ir/quantized_constant.h"

namespace sporeling {
namespace {

/// Evicting costs a system call, which a few pages are not worth.
constexpr size_t kLeastEviction = size_t{32} << 10;

/// Bounds what a copy holds twice.
constexpr size_t kCopyChunk = size_t{2} << 20;
constexpr int64_t kFewElements = 4096;

bool is_packed(const TensorType& type) { return bits_of(type.dtype) <= 4 && type.dtype != DType::kBool; }

}  // namespace

Constant::Constant(const TensorType& type, std::span<const std::byte> bytes, std::shared_ptr<const FileBytes> file)
    : type_(type), lender_(std::move(file)), loan_(bytes) {
  const size_t size =
      is_packed(type) ? ceil_div(checked_mul(element_count(type.shape), bits_of(type.dtype)), 8) : byte_size(type);
  require(bytes.size() == size, "a ", type, " tensor holds ", bytes.size(), " bytes, not ", size);
}

Constant::Constant(const Shape& shape, const QuantizedForm& form)
    : type_{form.scales.dtype(), shape}, quantized_(std::make_shared<const QuantizedForm>(form)) {
  if (element_count(shape) <= kFewElements) {
    tensor_ = dequantized(shape, form);
  } else {
    restore_ = [shape, form = quantized_] { return dequantized(shape, *form); };
  }
}

Tensor Constant::tensor() const {
  if (restore_) return restore_();
  end_loan();
  return tensor_;
}

void Constant::read(const std::function<void(const std::byte*)>& reader) const {
  if (!lender_) return reader(tensor().bytes());
  lender_->fetch(loan_);
  is_packed(type_) ? reader(unpack_bits(type_, loan_).bytes()) : reader(loan_.data());
  if (loan_.size() >= kLeastEviction) lender_->evict(loan_);
}

void Constant::end_loan() const {
  if (quantized_) quantized_->elements->end_loan();
  if (!lender_) return;
  tensor_ = is_packed(type_) ? unpack_bits(type_, lender_->fetch(loan_)) : Tensor(type_);
  for (size_t done = 0; done < loan_.size(); done += kCopyChunk) {
    const auto chunk = loan_.subspan(done, std::min(kCopyChunk, loan_.size() - done));
    if (!is_packed(type_)) std::ranges::copy(lender_->fetch(chunk), tensor_.bytes() + done);
    if (chunk.size() >= kLeastEviction) lender_->evict(chunk);
  }
  lender_.reset();
}

void Constant::spend() {
  replace(nullptr);
  quantized_.reset();
  is_spent_ = true;
}

void Constant::replace(std::function<Tensor()> restore) {
  restore_ = std::move(restore);
  tensor_ = Tensor();
  lender_.reset();
}

}  // namespace sporeling
