#include "ir/constant.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/integers.h"
#include "ir/elements.h"
#include "ir/quantized_constant.h"

namespace sporeling {
namespace {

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
  // The reader may end the loan, so the lender is held until it returns.
  std::shared_ptr(lender_)->lend(loan_, [&](const std::byte* bytes) {
    reader(is_packed(type_) ? unpack_bits(type_, {bytes, loan_.size()}).bytes() : bytes);
  });
}

void Constant::end_loan() const {
  if (quantized_) quantized_->elements->end_loan();
  if (!lender_) return;
  Tensor own;
  if (is_packed(type_)) {
    lender_->lend(loan_, [&](const std::byte* bytes) { own = unpack_bits(type_, {bytes, loan_.size()}); });
  } else {
    own = Tensor(type_);
    lender_->move_out(loan_, own.bytes());
  }
  tensor_ = std::move(own);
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
