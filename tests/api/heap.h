#pragma once

#include <cstddef>
#include <functional>

// This program replaces `operator new`, for the library too.

namespace sporeling::test {

/// How many allocations all threads make while `action` runs.
size_t allocations_in(const std::function<void()>& action);

/// The same in bytes, of which none is counted as freed.
size_t bytes_allocated_in(const std::function<void()>& action);

/// Runs `action` with this thread's allocation number `index`, counted from 0, failing. False if there were fewer.
bool fail_allocation(size_t index, const std::function<void()>& action);

}  // namespace sporeling::test
