#include "data/image/image.h"

#include "base/limits.h"

namespace sporeling::data {

void expect_size(Size size) {
  expect(size.height > 0 && size.width > 0, "an image of ", size.height, " x ", size.width, " pixels is empty");
  if (size.height > limit_of(Limit::kImagePixels) / size.width)
    fail_past(Limit::kImagePixels, concat("an image has ", size.height, " x ", size.width, " pixels"));
}

Image::Image(Tensor tensor) : tensor_(std::move(tensor)) {
  const int rank = tensor_.shape().rank();
  expect((rank == 2 || rank == 3) && tensor_.count() > 0 && dtype() != DType::kString, tensor_.type(),
         " is not an image", rank == 1 ? "; does it need Decode?" : "");
}

Image::Image(DType dtype, Size size, int64_t channels) {
  expect_size(size);
  Shape shape = {size.height, size.width};
  if (channels != 0) shape.push_back(channels);
  tensor_ = Tensor({dtype, shape});
}

void Image::expect_channels(int64_t count) const {
  expect(channels() == count, "the number of channels must be ", count, ", but the image is ", tensor_.type());
}

void Image::expect_bytes() const { expect(dtype() == DType::kU8, "the image must be uint8, not ", dtype()); }

}  // namespace sporeling::data
