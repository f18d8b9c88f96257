#pragma once

#include <pthread.h>

#include <atomic>
#include <bitset>
#include <cstddef>
#include <cstdio>
#include <string>

// What Linux and Windows do differently. Paths are UTF-8.

namespace sporeling::os {

/// For writing, unless it exists. Null on failure, with the cause in `errno`.
std::FILE* create_file(const std::string& path);
/// Waits until what has been flushed is on the disk.
bool sync(std::FILE* file);

inline constexpr size_t kHugePage = size_t{2} << 20;

/// What is installed, or less if the process may not map so much.
size_t usable_memory();
/// Null on failure.
void* map_pages(size_t size);
void unmap_pages(void* pages, size_t size);
void prefer_huge_pages(void* pages, size_t size);

using CpuSet = std::bitset<1024>;

int installed_cpus();
/// None if the system does not say.
CpuSet cpus_of_this_thread();
CpuSet cpus_of_main_thread();
bool keep_to(pthread_t thread, const CpuSet& cpus);

/// It is never joined, and gets none of the host's signals.
bool start_thread(pthread_t& thread, void* (*body)(void*), void* argument);
/// As `std::atomic`'s `wait` and `notify_one`, but safe for a thread that still sleeps when the process exits.
void sleep_while(const std::atomic<int>& word, int value);
void wake(std::atomic<int>& word);
/// As `pthread_atfork`, where there is a fork.
void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

/// The program itself if the path is empty. Null on failure, which `library_error` then explains.
void* open_library(const std::string& path);
std::string library_error();
void* find_symbol(void* library, const std::string& name);
void close_library(void* library);

/// A shell's pattern, with `*`, `?` and `[...]`.
bool matches_pattern(const std::string& pattern, const std::string& name);

}  // namespace sporeling::os
