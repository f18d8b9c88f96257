#include <png.h>

#include <csetjmp>
#include <cstring>

#include "data/image/codecs.h"

namespace sporeling::data {
namespace {

/// Owns a libpng reader or writer, and turns its errors into ours.
class Codec {
 public:
  explicit Codec(bool writes) : writes_(writes) {
    const auto stop = [](png_structp state, const char* message) {
      std::array<char, 200>& kept = static_cast<Codec*>(png_get_error_ptr(state))->message_;
      std::snprintf(kept.data(), kept.size(), "%s", message);
      png_longjmp(state, 1);
    };
    png = (writes ? png_create_write_struct : png_create_read_struct)(PNG_LIBPNG_VER_STRING, this, stop,
                                                                      [](png_structp, const char*) {});
    info = png_create_info_struct(png);
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { writes_ ? png_destroy_write_struct(&png, &info) : png_destroy_read_struct(&png, &info, nullptr); }

  /// An error jumps out of `calls`, so nothing within may have a destructor.
  template <typename Calls>
  void guarded(const Calls& calls) {
    if (info == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png)) != 0) fail(Fault::kInvalidInput, "PNG: ", message_.data());
    calls();
  }

  png_structp png;
  png_infop info;

 private:
  bool writes_;
  std::array<char, 200> message_ = {};
};

std::vector<png_bytep> rows_of(const Image& image) {
  std::vector<png_bytep> rows(image.height());
  for (int64_t y = 0; y < image.height(); ++y) rows[y] = reinterpret_cast<png_bytep>(image.bytes_at(y, 0));
  return rows;
}

void ask_for(ImageReadMode mode, png_structp png, png_infop info) {
  const int type = png_get_color_type(png, info);
  png_set_expand(png);
  png_set_interlace_handling(png);
  if (mode == ImageReadMode::kUNCHANGED) {
    png_set_swap(png);
    if (type == PNG_COLOR_TYPE_GRAY_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS) != 0) png_set_gray_to_rgb(png);
    return;
  }
  png_set_strip_16(png);
  png_set_strip_alpha(png);
  if (mode == ImageReadMode::kCOLOR) {
    png_set_gray_to_rgb(png);
  } else if ((type & PNG_COLOR_MASK_COLOR) != 0) {
    png_set_rgb_to_gray(png, PNG_ERROR_ACTION_NONE, 0.299, 0.587);
  }
}

}  // namespace

Decoded decode_png(std::string_view bytes, ImageReadMode mode) {
  Codec codec(false);
  codec.guarded([&] {
    png_set_read_fn(codec.png, &bytes, [](png_structp png, png_bytep to, size_t count) {
      auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
      if (count > rest.size()) png_error(png, "the file is cut off");
      rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), count));
    });
    png_read_info(codec.png, codec.info);
    ask_for(mode, codec.png, codec.info);
    png_read_update_info(codec.png, codec.info);
  });
  const Image image(png_get_bit_depth(codec.png, codec.info) == 16 ? DType::kU16 : DType::kU8,
                    {png_get_image_height(codec.png, codec.info), png_get_image_width(codec.png, codec.info)},
                    png_get_channels(codec.png, codec.info));
  std::vector<png_bytep> rows = rows_of(image);
  codec.guarded([&] {
    png_read_image(codec.png, rows.data());
    png_read_end(codec.png, codec.info);
  });
  png_uint_32 size = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(codec.png, codec.info, &size, &exif) == 0) return {image, {}};
  return {image, std::string("Exif\0\0", 6).append(reinterpret_cast<const char*>(exif), size)};
}

std::string encode_png(const Image& image, int level) {
  within(level, 0, 9, "the compression level");
  image.expect_bytes();
  const int64_t channels = image.channels();
  if (channels != 1 && channels != 4) image.expect_channels(3);
  expect_size(image.size());
  std::vector<png_bytep> rows = rows_of(image);
  std::string bytes;
  Codec codec(true);
  codec.guarded([&] {
    const auto write = [](png_structp png, png_bytep from, size_t count) {
      static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(from), count);
    };
    png_set_write_fn(codec.png, &bytes, write, [](png_structp) {});
    png_set_compression_level(codec.png, level);
    const int type = channels == 1 ? PNG_COLOR_TYPE_GRAY : channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA;
    png_set_IHDR(codec.png, codec.info, image.width(), image.height(), 8, type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_rows(codec.png, codec.info, rows.data());
    png_write_png(codec.png, codec.info, PNG_TRANSFORM_IDENTITY, nullptr);
  });
  return bytes;
}

}  // namespace sporeling::data
