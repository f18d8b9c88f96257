#include "ir/ops/walk.h"

namespace sporeling {

Walk::Walk(const Shape& shape, std::initializer_list<Dims> strides, int64_t longest)
    : sets_(static_cast<int>(strides.size())), longest_(longest), done_(shape.contains(0)) {
  const Dims* given = strides.begin();
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    bool merges = !shape_.empty();
    for (int set = 0; merges && set < sets_; ++set) merges = given[set][axis] == strides_[set].back() * shape_.back();
    if (merges) {
      shape_.back() *= shape[axis];
    } else {
      shape_.push_back(shape[axis]);
      for (int set = 0; set < sets_; ++set) strides_[set].push_back(given[set][axis]);
    }
  }
  if (shape_.empty()) {
    shape_.push_back(1);
    for (Dims& set : strides_) set.push_back(1);
  }
  index_ = Dims::filled(shape_.rank(), 0);
}

void Walk::next() {
  int64_t step = length();
  position_ += step;
  for (int axis = 0; axis < shape_.rank(); ++axis, step = 1) {
    const bool wraps = index_[axis] + step == shape_[axis];
    if (wraps) step = -index_[axis];
    index_[axis] += step;
    for (int set = 0; set < sets_; ++set) offsets_[set] += step * strides_[set][axis];
    if (!wraps) return;
  }
  done_ = true;
}

}  // namespace sporeling
