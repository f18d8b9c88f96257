#pragma once

#include <vector>

namespace sporeling {

/// The CPUs that the calling thread may run on.
std::vector<int> allowed_cpus();

enum class CoreClass { kFastest, kSlowest };

/// The allowed CPUs of one class, or none where all are alike.
std::vector<int> cpus_of_class(CoreClass core_class);

/// The physical cores among the allowed CPUs, but no more than the quota.
int default_thread_count();

}  // namespace sporeling
