#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/file_bytes.h"
#include "formats/encryption.h"
#include "ir/constant.h"

namespace sporeling {

/// Counts memory that a file's size does not account for, as a sparse tensor's zeros, and fails past the limit.
class Unpacking {
 public:
  explicit Unpacking(size_t file_size) : file_size_(static_cast<int64_t>(file_size)) {}

  void count(size_t bytes);

 private:
  int64_t file_size_;
  int64_t bytes_ = 0;
};

/// Where a model's tensors keep their elements: in its own file, or in others beside it.
class Storage {
 public:
  /// With no file, elements are copied and there is no external data.
  /// With a key, the other files are encrypted too.
  explicit Storage(std::shared_ptr<const FileBytes> file = nullptr, Secret secret = {});

  /// `bytes` lies in the model's file.
  std::shared_ptr<Constant> lend(const TensorType& type, std::string_view bytes) const;

  struct Part {
    std::string_view bytes;
    std::shared_ptr<const FileBytes> file;
  };
  /// `size` bytes, not yet fetched, of the file at `location`, which must be a relative path that stays inside the
  /// model's folder. Links may lead only into that folder, or, where the model is a link itself, into the folder that
  /// it leads to. That is how a Hugging Face cache is laid out.
  Part external(std::string_view location, uint64_t offset, uint64_t size);

  void count_expansion(size_t bytes) { unpacking_.count(bytes); }

 private:
  std::shared_ptr<const FileBytes> file_;
  Secret secret_;
  std::map<std::string, std::shared_ptr<const FileBytes>, std::less<>> opened_;
  Unpacking unpacking_;
};

}  // namespace sporeling
