#include "base/fingerprint.h"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace sporeling {
namespace {

using std::rotr;
using Pair = std::array<uint64_t, 2>;

constexpr std::array<uint64_t, 3> kPrimes = {0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F};

template <typename Word = uint64_t>
uint64_t word_at(std::string_view bytes, size_t offset) {
  Word word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof(word));
  return word;
}

uint64_t folded(uint64_t x) { return x ^ x >> 47; }
uint64_t merged(uint64_t a, uint64_t b, uint64_t factor) {
  return folded((b ^ folded((a ^ b) * factor)) * factor) * factor;
}

uint64_t of_short(std::string_view bytes, uint64_t factor) {
  const size_t size = bytes.size();
  if (size >= 8) {
    const uint64_t head = word_at(bytes, 0) + kPrimes[2];
    const uint64_t tail = word_at(bytes, size - 8);
    return merged(rotr(tail, 37) * factor + head, (rotr(head, 25) + tail) * factor, factor);
  }
  if (size >= 4) return merged(size + (word_at<uint32_t>(bytes, 0) << 3), word_at<uint32_t>(bytes, size - 4), factor);
  if (size == 0) return kPrimes[2];
  const uint64_t head = word_at<uint8_t>(bytes, 0) + (word_at<uint8_t>(bytes, size / 2) << 8);
  const uint64_t tail = size + (word_at<uint8_t>(bytes, size - 1) << 2);
  return folded(head * kPrimes[2] ^ tail * kPrimes[0]) * kPrimes[2];
}

uint64_t of_medium(std::string_view bytes, uint64_t factor) {
  const size_t size = bytes.size();
  const auto round = [&](uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t salt) {
    const uint64_t sum = rotr(a + b, 43) + rotr(c, 30) + d;
    return Pair{sum, merged(sum, a + rotr(b + salt, 18) + c, factor)};
  };
  const uint64_t head = word_at(bytes, 0) * kPrimes[size <= 32 ? 1 : 2];
  const Pair ends = round(head, word_at(bytes, 8), word_at(bytes, size - 8) * factor,
                          word_at(bytes, size - 16) * kPrimes[2], kPrimes[2]);
  if (size <= 32) return ends[1];
  return round(word_at(bytes, 16) * factor, word_at(bytes, 24), (ends[0] + word_at(bytes, size - 32)) * factor,
               (ends[1] + word_at(bytes, size - 24)) * factor, head)[1];
}

/// Takes 64 bytes at a time.
class LongHash {
 public:
  uint64_t of(std::string_view bytes) && {
    x_ = x_ * kPrimes[2] + word_at(bytes, 0);
    for (size_t at = 0; at + 64 < bytes.size(); at += 64) absorb(bytes.substr(at), kPrimes[1], 1);
    const uint64_t factor = kPrimes[1] + (z_ & 0xFF) * 2;
    high_[0] += (bytes.size() - 1) % 64;
    low_[0] += high_[0];
    high_[0] += low_[0];
    absorb(bytes.substr(bytes.size() - 64), factor, 9);
    return merged(merged(low_[0], high_[0], factor) + folded(y_) * kPrimes[0] + z_,
                  merged(low_[1], high_[1], factor) + x_, factor);
  }

 private:
  static Pair half(std::string_view bytes, uint64_t a, uint64_t b) {
    const uint64_t first = a + word_at(bytes, 0);
    const uint64_t three = first + word_at(bytes, 8) + word_at(bytes, 16);
    return {three + word_at(bytes, 24), rotr(b + first + word_at(bytes, 24), 21) + rotr(three, 44) + first};
  }

  void absorb(std::string_view block, uint64_t factor, uint64_t weight) {
    x_ = rotr(x_ + y_ + low_[0] + word_at(block, 8), 37) * factor ^ high_[1] * weight;
    y_ = rotr(y_ + low_[1] + word_at(block, 48), 42) * factor + low_[0] * weight + word_at(block, 40);
    z_ = rotr(z_ + high_[0], 33) * factor;
    low_ = half(block, low_[1] * factor, x_ + high_[0]);
    high_ = half(block.substr(32), z_ + high_[1], y_ + word_at(block, 16));
    std::swap(x_, z_);
  }

  uint64_t x_ = 81;
  uint64_t y_ = x_ * kPrimes[1] + 113;
  uint64_t z_ = folded(y_ * kPrimes[2] + 113) * kPrimes[2];
  Pair low_{};
  Pair high_{};
};

}  // namespace

uint64_t fingerprint(std::string_view bytes) {
  const uint64_t factor = kPrimes[2] + 2 * bytes.size();
  if (bytes.size() <= 16) return of_short(bytes, factor);
  return bytes.size() <= 64 ? of_medium(bytes, factor) : LongHash().of(bytes);
}

}  // namespace sporeling
