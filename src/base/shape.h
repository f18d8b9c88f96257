#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace sporeling {

inline constexpr int kMaxRank = 12;

/// An extent that is not known until the model's inputs have sizes.
inline constexpr int64_t kDynamic = -1;

/// One integer an axis: extents, strides, an index or an order of axes. Never allocates; growing past `kMaxRank` is
/// an error.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<int64_t> values) : Dims(std::span(values.begin(), values.size())) {}
  explicit Dims(std::span<const int64_t> values);

  static Dims filled(int rank, int64_t value);
  /// 0, 1, ..., rank - 1.
  static Dims iota(int rank);

  int rank() const { return rank_; }
  bool empty() const { return rank_ == 0; }
  int64_t& operator[](int64_t axis) { return values_[axis]; }
  int64_t operator[](int64_t axis) const { return values_[axis]; }
  int64_t& back() { return values_[rank_ - 1]; }
  int64_t back() const { return values_[rank_ - 1]; }
  int64_t* begin() { return values_.data(); }
  int64_t* end() { return values_.data() + rank_; }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return values_.data() + rank_; }

  void push_back(int64_t value) { insert(rank_, value); }
  void insert(int axis, int64_t value);
  void erase(int axis);
  bool contains(int64_t value) const { return std::find(begin(), end(), value) != end(); }
  /// Axes `first` up to, but not including, `last`.
  Dims slice(int first, int last) const { return Dims(std::span(begin() + first, begin() + last)); }
  /// Entry `i` of the result is entry `order[i]` of this.
  Dims permuted(const Dims& order) const;

  friend bool operator==(const Dims& a, const Dims& b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

 private:
  std::array<int64_t, kMaxRank> values_{};
  int rank_ = 0;
};

using Shape = Dims;

inline bool is_static(const Shape& shape) { return !shape.contains(kDynamic); }

/// Of a static shape. Fails if the product of the extents other than zero overflows.
int64_t element_count(const Shape& shape);

/// The turns of a loop over each axis within the last, for estimates of time. An empty axis counts as one.
double volume_of(const Shape& shape);

/// The order of axes that undoes `order`.
Dims inverse_of(const Dims& order);
/// Row-major strides, in elements.
Dims dense_strides(const Shape& shape);

/// NumPy's broadcasting; extents may be dynamic. Fails if the shapes do not fit together.
Shape broadcast_shapes(const Shape& a, const Shape& b);

/// The strides that read a tensor as if it were broadcast to `rank` axes: zero wherever it repeats.
Dims broadcast_strides(const Shape& shape, const Dims& strides, int rank);

/// The offset of element number `position`, counted in row-major order, of a tensor with these strides.
int64_t offset_at(int64_t position, const Shape& shape, const Dims& strides);

/// Steps `index` through `shape` in row-major order, and returns false on wrapping round to all zeros.
bool next_index(Dims& index, const Shape& shape);

/// Spells "[1, 3, ?, ?]".
void append(std::string& text, const Dims& dims);

}  // namespace sporeling
