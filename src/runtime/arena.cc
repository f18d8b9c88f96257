#include "runtime/arena.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "base/integers.h"
#include "base/memory.h"

namespace sporeling {
namespace {

/// Best fit, with neighbouring gaps merged.
class Gaps {
 public:
  int64_t top() const { return top_; }

  int64_t take(int64_t size) {
    if (const auto fit = by_size_.lower_bound({size, 0}); fit != by_size_.end()) {
      const auto [room, offset] = *fit;
      remove(offset, room);
      if (room > size) add(offset + size, room - size);
      return offset;
    }
    const int64_t offset = absorb_gap_before(top_);
    top_ = checked_add(offset, size);
    return offset;
  }

  void give_back(int64_t offset, int64_t size) {
    int64_t end = offset + size;
    if (const auto next = by_offset_.find(end); next != by_offset_.end()) {
      const int64_t room = next->second;
      remove(end, room);
      end += room;
    }
    offset = absorb_gap_before(offset);
    add(offset, end - offset);
  }

 private:
  /// Removes the gap that ends at `end`, if there is one, and returns where it began.
  int64_t absorb_gap_before(int64_t end) {
    const auto next = by_offset_.lower_bound(end);
    if (next == by_offset_.begin()) return end;
    const auto [offset, room] = *std::prev(next);
    if (offset + room != end) return end;
    remove(offset, room);
    return offset;
  }

  void add(int64_t offset, int64_t size) {
    by_offset_.emplace(offset, size);
    by_size_.emplace(size, offset);
  }

  void remove(int64_t offset, int64_t size) {
    by_offset_.erase(offset);
    by_size_.erase({size, offset});
  }

  std::map<int64_t, int64_t> by_offset_;
  std::set<std::pair<int64_t, int64_t>> by_size_;
  int64_t top_ = 0;
};

bool can_replace(const Buffer& buffer, const Buffer& old) {
  return old.kind == Buffer::Kind::kArena && old.size == buffer.size && old.last_step == buffer.first_step;
}

}  // namespace

size_t plan_arena(std::span<Buffer> buffers) {
  std::vector<std::tuple<int, bool, size_t>> events;  // A step takes all its buffers before it gives any back.
  for (size_t i = 0; i < buffers.size(); ++i) {
    const Buffer& buffer = buffers[i];
    if (buffer.kind != Buffer::Kind::kArena || buffer.first_step < 0 || buffer.size == 0) continue;
    events.emplace_back(buffer.first_step, false, i);
    events.emplace_back(buffer.last_step, true, i);
  }
  std::sort(events.begin(), events.end());

  Gaps gaps;
  std::vector<bool> is_replaced(buffers.size());
  for (const auto& [step, is_end, index] : events) {
    Buffer& buffer = buffers[index];
    const int64_t size = round_up(static_cast<int64_t>(buffer.size), kAlignment);
    if (is_end) {
      if (!is_replaced[index]) gaps.give_back(static_cast<int64_t>(buffer.offset), size);
    } else if (buffer.may_replace >= 0 && can_replace(buffer, buffers[buffer.may_replace])) {
      buffer.offset = buffers[buffer.may_replace].offset;
      is_replaced[buffer.may_replace] = true;
    } else {
      buffer.offset = gaps.take(size);
    }
  }
  return gaps.top();
}

}  // namespace sporeling
