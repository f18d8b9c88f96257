#pragma once

#include <cstdint>
#include <cstdio>

// What Linux and Windows do differently.

namespace sporeling::cli {

uint64_t peak_resident_bytes();

/// Waits until what has been written is on the disk.
bool sync_file(std::FILE* file);

/// Has a limit on the size of files fail a write, as a full disk does, and not end the process.
void survive_file_size_limit();

/// SIGINT and SIGTERM call `handler`, but only once: a second ends the process.
void catch_stop_signals(void (*handler)(int));

}  // namespace sporeling::cli
