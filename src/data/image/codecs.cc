#include "data/image/codecs.h"

#include <libexif/exif-data.h>

#include <memory>

namespace sporeling::data {

Decoded decode_image(std::string_view bytes, ImageReadMode mode) {
  if (bytes.starts_with("\xFF\xD8")) return decode_jpeg(bytes, mode);
  expect(bytes.starts_with("\x89PNG"), bytes.empty() ? "the file is empty" : "the file is neither JPEG nor PNG");
  return decode_png(bytes, mode);
}

Tensor decode_colour(const Tensor& bytes) {
  return decode_image(bytes_of(bytes), ImageReadMode::kCOLOR).image.tensor();
}

int exif_orientation(std::string_view exif) {
  if (exif.empty()) return 1;
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> tags(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(exif.data()), exif.size()), exif_data_unref);
  if (tags == nullptr) throw std::bad_alloc();
  const ExifEntry* tag = exif_content_get_entry(tags->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (tag == nullptr || tag->format != EXIF_FORMAT_SHORT || tag->size < 2) return 1;
  const int orientation = exif_get_short(tag->data, exif_data_get_byte_order(tags.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

}  // namespace sporeling::data
