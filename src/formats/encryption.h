#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_bytes.h"

// MindSpore's encrypted files: a series of blocks, each with its own initialisation vector. OpenSSL's libcrypto is
// loaded when it is first needed.

namespace sporeling {

struct Secret {
  std::string key;  ///< 16, 24 or 32 bytes, or none for a plain file.
  std::string mode = "AES-GCM";
  std::string library;  ///< The path of a libcrypto, or empty for the system's.
};

bool is_encrypted(std::string_view content);

/// The plaintext is only ever in memory. Fails with `kInvalidModel` if the key is wrong or the file has been changed,
/// which AES-CBC can only sometimes tell.
std::shared_ptr<const FileBytes> decrypt(const FileBytes& file, const Secret& secret);
std::string encrypt(std::string_view plain, const Secret& secret);

}  // namespace sporeling
