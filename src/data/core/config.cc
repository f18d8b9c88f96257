#include "include/dataset/config.h"

#include <nlohmann/json.hpp>

#include <atomic>
#include <random>

#include "base/cpus.h"
#include "base/text_file.h"
#include "data/core/failure.h"

namespace mindspore::dataset::config {
namespace {

using sporeling::data::status_of;

class Setting {
 public:
  Setting(const char* name, int32_t value, int32_t low, int32_t high = INT32_MAX)
      : name_(name), value_(value), low_(low), high_(high) {}

  int32_t get() const { return value_; }
  int32_t checked(int64_t value) const {
    return static_cast<int32_t>(sporeling::data::within(value, low_, high_, name_));
  }
  bool set(int32_t value) {
    return status_of([&] { value_ = checked(value); }).IsOk();
  }

 private:
  const char* name_;
  std::atomic<int32_t> value_;
  int32_t low_;
  int32_t high_;
};

struct Settings {
  Setting seed{"the seed", static_cast<int32_t>(std::random_device()() >> 1), 0};
  Setting prefetch{"the prefetch size", 16, 1};
  Setting workers{"the number of workers", std::min(sporeling::default_thread_count(), 8), 1, 1024};
  Setting errors{"the mode", 0, 0, static_cast<int32_t>(ErrorSamplesMode::kSkip)};
  Setting interval{"the interval", 1000, 1};
  Setting timeout{"the timeout", 60, 1};
};

Settings& settings() {
  static Settings all;
  return all;
}

}  // namespace

bool set_seed(int32_t seed) { return settings().seed.set(seed); }
uint32_t get_seed() { return settings().seed.get(); }
bool set_prefetch_size(int32_t prefetch_size) { return settings().prefetch.set(prefetch_size); }
int32_t get_prefetch_size() { return settings().prefetch.get(); }
bool set_num_parallel_workers(int32_t num_parallel_workers) { return settings().workers.set(num_parallel_workers); }
int32_t get_num_parallel_workers() { return settings().workers.get(); }
bool set_error_samples_mode(ErrorSamplesMode mode) { return settings().errors.set(static_cast<int32_t>(mode)); }
ErrorSamplesMode get_error_samples_mode() { return static_cast<ErrorSamplesMode>(settings().errors.get()); }
bool set_monitor_sampling_interval(int32_t interval) { return settings().interval.set(interval); }
int32_t get_monitor_sampling_interval() { return settings().interval.get(); }
bool set_callback_timeout(int32_t timeout) { return settings().timeout.set(timeout); }
int32_t get_callback_timeout() { return settings().timeout.get(); }

bool load(const std::string& file) {
  const auto read = [&] {
    const auto json =
        nlohmann::json::parse(sporeling::read_text(sporeling::FileBytes(file)), nullptr, /*allow_exceptions=*/false);
    sporeling::data::check(json.is_object(), file, " is not a JSON object");
    std::vector<std::pair<Setting*, int32_t>> changes;
    for (const auto& [key, setting] : {std::pair{"seed", &settings().seed},
                                       {"numParallelWorkers", &settings().workers},
                                       {"opConnectorSize", &settings().prefetch},
                                       {"monitorSamplingInterval", &settings().interval}}) {
      if (!json.contains(key)) continue;
      sporeling::data::check(json[key].is_number_integer(), key, " in ", file, " is not an integer");
      changes.emplace_back(setting, setting->checked(json[key].get<int64_t>()));
    }
    for (const auto& [setting, value] : changes) setting->set(value);
  };
  return status_of(read).IsOk();
}

}  // namespace mindspore::dataset::config
