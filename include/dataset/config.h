#pragma once

#include <string>

#include "include/api/status.h"
#include "include/dataset/constants.h"

namespace mindspore {
namespace dataset {

/// Why the thread's latest call that gave null, false or -1 did so.
DATASET_API Status LastError();

/// Settings for the whole process. An iterator or an `Execute` takes them as they are when it is made. A setter returns
/// false, and changes nothing, if the value is out of range.
namespace config {

/// Until this is called, each process draws its own seed.
DATASET_API bool set_seed(int32_t seed);
DATASET_API uint32_t get_seed();

/// How many samples each parallel stage may hold, if that is more than its workers. 16 by default.
DATASET_API bool set_prefetch_size(int32_t prefetch_size);
DATASET_API int32_t get_prefetch_size();

/// 1 to 1024. By default, the CPUs that the process may use, up to 8.
DATASET_API bool set_num_parallel_workers(int32_t num_parallel_workers);
DATASET_API int32_t get_num_parallel_workers();

DATASET_API bool set_error_samples_mode(ErrorSamplesMode mode);
DATASET_API ErrorSamplesMode get_error_samples_mode();

/// These two are kept for the caller; the library has no monitor and no callbacks.
DATASET_API bool set_monitor_sampling_interval(int32_t interval);
DATASET_API int32_t get_monitor_sampling_interval();
DATASET_API bool set_callback_timeout(int32_t timeout);
DATASET_API int32_t get_callback_timeout();

/// Reads a JSON object with any of seed, numParallelWorkers, opConnectorSize (the prefetch size) and
/// monitorSamplingInterval. Other keys are ignored.
DATASET_API bool load(const std::string& file);

}  // namespace config
}  // namespace dataset
}  // namespace mindspore
