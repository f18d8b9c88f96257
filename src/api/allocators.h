#pragma once

#include <cstddef>
#include <memory>

#include "include/api/allocator.h"

namespace sporeling::api {

/// Uninitialised memory at any alignment, which keeps `allocator` alive; without one the library allocates. Never null.
/// Fails with `kOutOfMemory`.
std::shared_ptr<std::byte> allocate_from(const std::shared_ptr<mindspore::Allocator>& allocator, size_t size);

/// Whether it is neither none nor one that `Allocator::Create` made.
bool is_callers_own(const mindspore::Allocator* allocator);

/// Releases data that a caller handed to a tensor with this allocator, or with none. They go to `free`, unless the
/// allocator is the caller's own or they are one of its blocks.
void release_handed_over(mindspore::Allocator* allocator, void* data);

}  // namespace sporeling::api
