#pragma once

#include <algorithm>
#include <cstddef>

namespace mindspore {

/// The 16, 24 or 32 bytes of an AES key. An empty one stands for no encryption.
struct Key {
  Key() = default;
  /// Any other length fails where the key is used.
  explicit Key(const char* dec_key, size_t key_len) : len(key_len) {
    if (dec_key != nullptr) std::copy_n(dec_key, std::min(key_len, sizeof(key)), key);
  }

  size_t max_key_len = 32;
  size_t len = 0;
  unsigned char key[32] = {};
};

constexpr char kDecModeAesGcm[] = "AES-GCM";

}  // namespace mindspore
