#include "api/sources.h"

#include "api/failure.h"

namespace sporeling::api {

Secret secret_of(const mindspore::Key& key, const std::string& mode, const std::string& library) {
  if (key.len > sizeof(key.key))
    refuse(mindspore::kLiteParamInvalid, "a key must have 16, 24 or 32 bytes, not ", key.len);
  return {{key.key, key.key + key.len}, mode, library};
}

Source Source::of_path(const std::string& path, const Secret& secret) {
  return {std::make_shared<const FileBytes>(path), true, {.secret = secret}};
}

Source Source::of_buffer(const void* data, size_t size, Config config, const Secret& secret) {
  const std::byte& first = non_null(static_cast<const std::byte*>(data), "the model's buffer");
  const std::string& weights = config["weight"]["weight_path"];
  const std::string& beside = weights.empty() ? config["model_file"]["mindir_path"] : weights;
  return {std::make_shared<const FileBytes>(std::span(&first, size), beside), false, {.secret = secret}};
}

}  // namespace sporeling::api
