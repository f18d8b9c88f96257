#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

// This program replaces `operator new`, for the library too.

namespace sporeling::test {

/// How many allocations all threads make while `action` runs.
size_t allocations_in(const std::function<void()>& action);

/// The same in bytes, of which none is counted as freed.
size_t bytes_allocated_in(const std::function<void()>& action);

/// The blocks that have been allocated and not freed.
int64_t living_allocations();

/// Runs `action` with this thread's allocation number `index`, counted from 0, failing, and if it `persists` all the
/// later ones too. False if there were fewer.
bool fail_allocation(size_t index, bool persists, const std::function<void()>& action);

}  // namespace sporeling::test
