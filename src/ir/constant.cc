#include "ir/constant.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace sporeling {
namespace {

/// Evicting costs a system call, which a few pages are not worth.
constexpr size_t kLeastEviction = size_t{32} << 10;

/// Bounds what a copy holds twice.
constexpr size_t kCopyChunk = size_t{2} << 20;

}  // namespace

Constant::Constant(const TensorType& type, std::span<const std::byte> bytes, std::shared_ptr<const FileBytes> file)
    : type_(type), lender_(std::move(file)), loan_(bytes) {
  require(bytes.size() == byte_size(type), "a ", type, " tensor holds ", bytes.size(), " bytes, not ", byte_size(type));
}

Tensor Constant::tensor() const {
  if (restore_) return restore_();
  end_loan();
  return tensor_;
}

void Constant::read(const std::function<void(const std::byte*)>& reader) const {
  if (!lender_) return reader(tensor().bytes());
  reader(loan_.data());
  if (loan_.size() >= kLeastEviction) lender_->evict(loan_);
}

void Constant::end_loan() const {
  if (!lender_) return;
  tensor_ = Tensor(type_);
  for (size_t done = 0; done < loan_.size(); done += kCopyChunk) {
    const auto chunk = loan_.subspan(done, std::min(kCopyChunk, loan_.size() - done));
    std::copy(chunk.begin(), chunk.end(), tensor_.bytes() + done);
    if (chunk.size() >= kLeastEviction) lender_->evict(chunk);
  }
  lender_.reset();
}

void Constant::spend() {
  replace(nullptr);
  is_spent_ = true;
}

void Constant::replace(std::function<Tensor()> restore) {
  restore_ = std::move(restore);
  tensor_ = Tensor();
  lender_.reset();
}

}  // namespace sporeling
