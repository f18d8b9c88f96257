#include "base/file_bytes.h"
#include "base/replace_file.h"
#include "data/core/boundary.h"
#include "data/image/codecs.h"
#include "data/image/colour.h"
#include "data/vision/steps.h"
#include "include/dataset/vision.h"

namespace mindspore::dataset::vision {

using namespace sporeling::data;
using sporeling::FileBytes;
using sporeling::replace_file;

Decode::Decode(bool rgb)
    : TensorTransform(transform("Decode", [&] {
        if (rgb) return on_columns(decode_colour);
        const auto swap = [](const Image& image) { return reorder_channels(image, std::array<int64_t, 3>{2, 1, 0}); };
        return in_turn({on_columns(decode_colour), on_images(swap)});
      })) {}

Status EncodeJpeg(const MSTensor& image, MSTensor* output, int quality) {
  return status_of(
      [&] { non_null(output, "the output") = give(bytes_tensor(encode_jpeg(Image(take(image)), quality))); });
}

Status EncodePng(const MSTensor& image, MSTensor* output, int compression_level) {
  return status_of(
      [&] { non_null(output, "the output") = give(bytes_tensor(encode_png(Image(take(image)), compression_level))); });
}

Status GetImageNumChannels(const MSTensor& image, dsize_t* channels) {
  return status_of([&] { non_null(channels, "the output") = Image(take(image)).channels(); });
}

Status GetImageSize(const MSTensor& image, std::vector<dsize_t>* size) {
  return status_of([&] {
    const auto [height, width] = Image(take(image)).size();
    non_null(size, "the output") = {height, width};
  });
}

Status ReadFile(const std::string& filename, MSTensor* output) {
  return status_of([&] { non_null(output, "the output") = give(bytes_tensor(FileBytes(filename).content())); });
}

Status ReadImage(const std::string& filename, MSTensor* output, ImageReadMode mode) {
  return status_of([&] {
    within(mode, 0, 2, "the mode");
    const FileBytes file(filename);
    const auto [image, exif] = naming(filename, [&] { return decode_image(file.content(), mode); });
    non_null(output, "the output") =
        give(upright(image, mode == ImageReadMode::kUNCHANGED ? 1 : exif_orientation(exif)).tensor());
  });
}

Status WriteFile(const std::string& filename, const MSTensor& data) {
  return status_of([&] { replace_file(filename, bytes_of(take(data))); });
}

Status WriteJpeg(const std::string& filename, const MSTensor& image, int quality) {
  return status_of([&] { replace_file(filename, encode_jpeg(Image(take(image)), quality)); });
}

Status WritePng(const std::string& filename, const MSTensor& image, int compression_level) {
  return status_of([&] { replace_file(filename, encode_png(Image(take(image)), compression_level)); });
}

}  // namespace mindspore::dataset::vision
