#pragma once

#include <string>

#include "data/image/image.h"
#include "include/dataset/constants.h"

namespace sporeling::data {

using mindspore::dataset::ImageReadMode;

struct Decoded {
  Image image;       ///< As it is stored, and always with an axis of channels.
  std::string exif;  ///< From its "Exif" signature on; empty if the file has none.
};

/// Of a JPEG or a PNG file, whichever the bytes are. A file that is cut off is an error.
Decoded decode_image(std::string_view bytes, ImageReadMode mode);
Decoded decode_jpeg(std::string_view bytes, ImageReadMode mode);
Decoded decode_png(std::string_view bytes, ImageReadMode mode);
/// From a tensor of a file's bytes to one of RGB pixels.
Tensor decode_colour(const Tensor& bytes);

/// 1 to 8; 1 if it is missing or is anything else.
int exif_orientation(std::string_view exif);

std::string encode_jpeg(const Image& image, int quality);
std::string encode_png(const Image& image, int level);

}  // namespace sporeling::data
