#include <cstddef>
#include <vector>

#include "api/failure.h"
#include "include/api/types.h"

namespace mindspore {

using sporeling::api::non_null;
using sporeling::api::status_of;

class __attribute__((visibility("hidden"))) Buffer::Impl {
 public:
  std::vector<std::byte> bytes;
};

Buffer::Buffer() : impl_(std::make_shared<Impl>()) {}

Buffer::Buffer(const void* data, size_t data_len) : Buffer() {
  if (data != nullptr) {
    SetData(data, data_len);
  } else {
    ResizeData(data_len);
  }
}

Buffer::~Buffer() = default;

Buffer Buffer::Clone() const { return {Data(), DataSize()}; }

const void* Buffer::Data() const { return impl_->bytes.data(); }
void* Buffer::MutableData() { return impl_->bytes.data(); }
size_t Buffer::DataSize() const { return impl_->bytes.size(); }

bool Buffer::ResizeData(size_t data_len) {
  return status_of([&] { impl_->bytes.resize(data_len); }).IsOk();
}

bool Buffer::SetData(const void* data, size_t data_len) {
  const auto* first = static_cast<const std::byte*>(data);
  const Status status = status_of([&] {
    if (data_len > 0) non_null(first, "the pointer to the data");
    impl_->bytes = std::vector(first, first + data_len);  // Through a copy, since `data` may be this buffer's own.
  });
  return status.IsOk();
}

}  // namespace mindspore
