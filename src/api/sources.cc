#include "api/sources.h"

#include "api/failure.h"

namespace sporeling::api {

Secret secret_of(const mindspore::Key& key, const std::string& mode, const std::string& library) {
  if (key.len > sizeof(key.key))
    refuse(mindspore::kLiteParamInvalid, "a key must have 16, 24 or 32 bytes, not ", key.len);
  return {{key.key, key.key + key.len}, mode, library};
}

std::shared_ptr<const FileBytes> borrow_model(const void* data, size_t size, const std::string& path) {
  const std::byte& first = non_null(static_cast<const std::byte*>(data), "the model's buffer");
  return std::make_shared<const FileBytes>(std::span(&first, size), path);
}

}  // namespace sporeling::api
