#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sporeling::gpu {

/// SPORELING_GPU_CACHE, or else a folder among the user's caches. Empty for none.
std::string cache_folder();

/// A file for each key. It only saves time, so whatever is damaged, or cannot be read or written, counts as absent.
class DiskCache {
 public:
  /// Those with different `owner`s share no entry.
  DiskCache(std::string folder, std::string owner) : folder_(std::move(folder)), owner_(std::move(owner)) {}

  bool is_on() const { return !folder_.empty(); }
  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value) const;

 private:
  std::string heading(std::string_view key) const;
  std::string path_for(std::string_view heading) const;

  std::string folder_;
  std::string owner_;
};

}  // namespace sporeling::gpu
