#include "api/tensor_data.h"

#include <map>
#include <utility>

#include "api/allocators.h"
#include "api/locks.h"

namespace sporeling::api {

struct TensorData::Block {
  /// Needs the bookkeeping lock. Never destroyed: a static tensor may outlive anything else.
  static std::map<void*, std::weak_ptr<Block>>& by_address() {
    static auto* const blocks = new std::map<void*, std::weak_ptr<Block>>;
    return *blocks;
  }

  ~Block() {
    if (data == nullptr) return;
    {
      const auto lock = lock_bookkeeping();
      by_address().erase(data);
    }
    if (is_handed_over) release_handed_over(allocator.get(), data);
  }

  std::byte* data = nullptr;  ///< Set once the block is listed.
  size_t size = kUnknownSize;
  std::shared_ptr<std::byte> allocation;  ///< Of a block that a tensor allocated.
  bool is_handed_over = false;            ///< Whether it came from the caller, and is ours to release.
  std::shared_ptr<mindspore::Allocator> allocator;
};

std::byte* TensorData::allocate(const std::shared_ptr<mindspore::Allocator>& allocator, size_t size) {
  auto block = std::make_shared<Block>();
  const bool is_foreign = is_callers_own(allocator.get());
  if (is_foreign || size > spare_size_) spare_ = nullptr;
  const bool is_reused = spare_ != nullptr;
  block->allocation = is_reused ? std::move(spare_) : allocate_from(allocator, size);
  if (!is_reused) spare_size_ = is_foreign ? 0 : size;
  block->size = size;
  {
    const auto lock = lock_bookkeeping();
    Block::by_address()[block->allocation.get()] = block;
    block->data = block->allocation.get();
  }
  allocated_ = std::move(block);
  size_ = size;
  return data_ = allocated_->data;
}

void TensorData::drop() {
  if (allocated_.use_count() == 1 && spare_size_ > 0) spare_ = allocated_->allocation;
  allocated_ = taken_ = nullptr;
  data_ = nullptr;
  size_ = 0;
}

bool TensorData::is_callers() const { return data_ != nullptr && (!allocated_ || allocated_->data != data_); }

void TensorData::borrow(void* data, size_t size) {
  // Memory that another tensor allocated can never become the caller's, so it must not be let go while it is in use.
  if (!taken_ || !taken_->allocation || taken_->data != data) give_back_taken();
  data_ = static_cast<std::byte*>(data);
  size_ = size;
}

void TensorData::take(void* data, const std::shared_ptr<mindspore::Allocator>& allocator) {
  std::shared_ptr<Block> block;
  {
    const auto lock = lock_bookkeeping();
    std::weak_ptr<Block>& listed = Block::by_address()[data];
    block = listed.lock();
    if (!block) {
      listed = block = std::make_shared<Block>();
      block->data = static_cast<std::byte*>(data);
      block->is_handed_over = true;
      block->allocator = allocator;
    }
  }
  give_back_taken();
  taken_ = std::move(block);
  data_ = taken_->data;
  size_ = taken_->size;
}

void TensorData::give_back_taken() {
  if (taken_.use_count() == 1) taken_->is_handed_over = false;
  taken_ = nullptr;
}

}  // namespace sporeling::api
