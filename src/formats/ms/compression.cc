#include "formats/ms/compression.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <vector>

#include "base/error.h"
#include "base/integers.h"
#include "ir/elements.h"

namespace sporeling::ms {
namespace {

void require_sound(bool condition) { require(condition, "its compressed elements are cut off or damaged"); }

class Bits {
 public:
  explicit Bits(std::string_view data) : data_(data) {}

  int64_t highest_first(int64_t count) {
    int64_t value = 0;
    for (int64_t i = 0; i < count; ++i) value = value << 1 | next(7);
    return value;
  }

  int64_t lowest_first(int count) {
    int64_t value = 0;
    for (int i = 0; i < count; ++i) value |= next(0) << i;
    return value;
  }

 private:
  int64_t next(size_t flip) {
    require_sound(position_ / 8 < data_.size());
    const size_t at = position_++;
    return static_cast<uint8_t>(data_[at / 8]) >> (at % 8 ^ flip) & 1;
  }

  std::string_view data_;
  size_t position_ = 0;
};

int64_t offset_of(int bits) {
  require(bits >= 1 && bits <= 16, "its elements have ", bits, " bits");
  return int64_t{1} << (bits - 1);
}

class ValueTable {
 public:
  ValueTable(Bits& stream, int bits) {
    const int64_t offset = offset_of(bits);
    const int64_t count = stream.highest_first(bits);
    values_.resize(count != 0 ? count : 2 * offset);
    for (int64_t& value : values_) value = stream.highest_first(bits) - offset;
  }

  int width() const { return static_cast<int>(std::bit_width(values_.size() - 1)); }

  int64_t read(Bits& stream) const {
    const int64_t index = stream.highest_first(width());
    require_sound(index < std::ssize(values_));
    return values_[index];
  }

 private:
  std::vector<int64_t> values_;
};

template <typename T>
T number_at(std::string_view data, int64_t offset) {
  require_sound(offset + sizeof(T) <= data.size());
  T number{};
  std::memcpy(&number, data.data() + offset, sizeof(T));
  return number;
}

/// Gives back the bits that were pushed last first. They fill 64-bit words from the top.
class BitStack {
 public:
  BitStack(std::string_view words, int64_t full_words) : words_(words), index_(full_words) {
    left_ = number_at<uint8_t>(words, 8 * full_words + 8);
    require_sound(left_ <= 64);
    word_ = left_ > 0 ? number_at<uint64_t>(words, 8 * full_words) >> (64 - left_) : 0;
  }

  int64_t pop(int count) {
    int64_t value = 0;
    for (int done = 0; done < count;) {
      if (left_ == 0) {
        require_sound(index_ > 0);
        word_ = number_at<uint64_t>(words_, 8 * --index_);
        left_ = 64;
      }
      const int taken = std::min(count - done, left_);
      value |= static_cast<int64_t>(word_ & ((uint64_t{1} << taken) - 1)) << done;
      word_ >>= taken;
      left_ -= taken;
      done += taken;
    }
    return value;
  }

 private:
  std::string_view words_;
  int64_t index_;
  uint64_t word_ = 0;
  int left_ = 0;
};

/// A state's symbol, and the next state less the bits to be added to it.
struct Transition {
  int64_t symbol = 0;
  int64_t base = 0;
  int bits = 0;
};

std::vector<Transition> transitions_of(std::vector<int64_t> frequencies, int state_bits) {
  const int64_t size = int64_t{1} << state_bits;
  const int64_t stride = size / 2 + size / 8 + 3;
  std::vector<Transition> table(size, {-1});
  int64_t placed = 0;
  for (int64_t symbol = 0; symbol < std::ssize(frequencies); ++symbol) {
    require_sound(frequencies[symbol] <= size - placed);
    for (int64_t i = 0; i < frequencies[symbol]; ++i) table[placed++ * stride % size].symbol = symbol;
  }
  for (Transition& entry : table) {
    require_sound(entry.symbol >= 0);
    const auto rank = static_cast<uint64_t>(frequencies[entry.symbol]++);
    entry.bits = state_bits + 1 - static_cast<int>(std::bit_width(rank));
    entry.base = static_cast<int64_t>(rank << entry.bits) - size;
  }
  return table;
}

std::string_view take_until(std::string_view& rest, char end) {
  const std::string_view part = rest.substr(0, rest.find(end));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

}  // namespace

void unpack_values(std::string_view data, int bits, const Tensor& result) {
  Bits stream(data);
  const int64_t offset = offset_of(bits);
  for (int64_t i = 0, count = result.count(); i < count; ++i) store(result, i, stream.lowest_first(bits) - offset);
}

void decode_indexed(std::string_view data, int bits, const Tensor& result) {
  Bits stream(data);
  const ValueTable table(stream, bits);
  for (int64_t i = 0, count = result.count(); i < count; ++i) store(result, i, table.read(stream));
}

void decode_sparse(std::string_view data, int bits, std::span<const double> zero_points, const Tensor& result) {
  const int64_t count = result.count();
  require_sound(!zero_points.empty() && count % std::ssize(zero_points) == 0);
  for (int64_t i = 0; i < count; ++i) store(result, i, zero_points[i / (count / std::ssize(zero_points))]);
  Bits values(data);
  const int64_t gap_bits = values.highest_first(8);
  const int64_t entries = values.highest_first(32);
  require_sound(gap_bits <= 32 && entries <= count);
  const ValueTable table(values, bits);
  Bits gaps = values;
  for (int64_t i = 0; i < entries; ++i) gaps.highest_first(table.width());
  for (int64_t i = 0, position = 0; i < entries; ++i) {
    position += gaps.highest_first(gap_bits);
    require_sound(position < count);
    store(result, position++, table.read(values));
  }
}

void decode_entropy(std::string_view data, const Tensor& result) {
  const int64_t symbols = number_at<uint16_t>(data, 0);
  const int state_bits = number_at<uint16_t>(data, 2);
  const int64_t words = number_at<uint32_t>(data, 4);
  require_sound(state_bits <= 16 && words > 0);
  std::vector<int64_t> frequencies(symbols);
  for (int64_t i = 0; i < symbols; ++i) frequencies[i] = number_at<uint32_t>(data, 8 + 4 * i);
  const int64_t meanings = round_up(8 + 4 * symbols, 8);
  const int64_t stream = round_up(meanings + 4 * symbols, 8);
  require_sound(stream <= std::ssize(data));
  const std::vector<Transition> table = transitions_of(frequencies, state_bits);
  BitStack stack(data.substr(stream), words - 1);
  int64_t state = stack.pop(state_bits);
  for (int64_t i = result.count(); i-- > 0;) {
    const Transition& entry = table[state];
    const int64_t at = meanings + 4 * entry.symbol;
    store(result, i, is_float(result.dtype()) ? double{number_at<float>(data, at)} : number_at<int32_t>(data, at));
    if (i > 0) state = entry.base + stack.pop(entry.bits);
  }
}

void decode_huffman(std::string_view data, const Tensor& result) {
  constexpr int kEnd = 128;
  struct Fork {
    std::array<size_t, 2> next{};
    int value = kEnd;
    bool is_leaf = false;
  };
  std::vector<Fork> tree(1);
  std::string_view values = take_until(data, '#');
  for (std::string_view codes = take_until(data, '#'); !codes.empty();) {
    size_t at = 0;
    for (const char digit : take_until(codes, ' ')) {
      require_sound((digit == '0' || digit == '1') && !tree[at].is_leaf);
      if (tree[at].next[digit - '0'] == 0) {
        tree[at].next[digit - '0'] = tree.size();
        tree.emplace_back();
      }
      at = tree[at].next[digit - '0'];
    }
    const std::string_view value = take_until(values, ' ');
    require_sound(at != 0 &&
                  std::from_chars(value.data(), value.data() + value.size(), tree[at].value).ec == std::errc());
    tree[at].is_leaf = true;
  }
  Bits stream(data);
  for (std::byte& byte : std::span(result.bytes(), byte_size(result.type()))) {
    size_t at = 0;
    while (!tree[at].is_leaf) {
      at = tree[at].next[stream.highest_first(1)];
      require_sound(at != 0);
    }
    require_sound(tree[at].value != kEnd);
    byte = static_cast<std::byte>(tree[at].value);
  }
}

}  // namespace sporeling::ms
