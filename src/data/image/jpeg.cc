#include <csetjmp>
#include <cstdio>  // jpeglib.h needs it first.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "data/image/codecs.h"
#include "data/image/colour.h"

namespace sporeling::data {
namespace {

constexpr int kMaxScans = 500;  ///< Each costs a pass over the image, and real files have about ten.

/// Owns a libjpeg object, and turns its errors into ours.
template <typename State>
class Codec {
 public:
  Codec() {
    state.err = jpeg_std_error(&errors_);
    state.client_data = this;
    errors_.error_exit = stop;
    // A warning that pixels are missing is an error. The others are about things that real files have.
    errors_.emit_message = [](j_common_ptr common, int level) {
      const int code = common->err->msg_code;
      if (level < 0 &&
          (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        stop(common);
    };
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }

  /// An error jumps out of `calls`, so nothing within may have a destructor.
  template <typename Calls>
  void guarded(const Calls& calls) {
    if (setjmp(exit_) != 0) fail(Fault::kInvalidInput, "JPEG: ", message_.data());
    calls();
  }

  [[noreturn]] static void stop(j_common_ptr common) {
    auto* self = static_cast<Codec*>(common->client_data);
    common->err->format_message(common, self->message_.data());
    std::longjmp(self->exit_, 1);
  }

  State state = {};

 private:
  jpeg_error_mgr errors_ = {};
  std::jmp_buf exit_ = {};
  std::array<char, JMSG_LENGTH_MAX> message_ = {};
};

/// The inks are stored inverted, as Adobe's programs and all who follow them do.
Image from_inks(const Image& inks) {
  return map_pixels(inks, 3, [](const auto* in, float* out) {
    for (int c = 0; c < 3; ++c) out[c] = static_cast<float>(in[c]) * in[3] / 255;
  });
}

/// Collects what libjpeg writes.
struct Destination : jpeg_destination_mgr {
  explicit Destination(size_t size) : jpeg_destination_mgr{}, bytes(size, '\0') {
    next_output_byte = reinterpret_cast<JOCTET*>(bytes.data());
    free_in_buffer = size;
    init_destination = term_destination = [](j_compress_ptr) {};
    empty_output_buffer = [](j_compress_ptr state) -> boolean {
      auto& self = static_cast<Destination&>(*state->dest);
      self.free_in_buffer = self.bytes.size();
      self.bytes.resize(2 * self.free_in_buffer);
      self.next_output_byte = reinterpret_cast<JOCTET*>(&self.bytes[self.free_in_buffer]);
      return TRUE;
    };
  }

  std::string bytes;
};

}  // namespace

Decoded decode_jpeg(std::string_view bytes, ImageReadMode mode) {
  Codec<jpeg_decompress_struct> codec;
  jpeg_decompress_struct& state = codec.state;
  jpeg_progress_mgr progress = {.progress_monitor = [](j_common_ptr common) {
    if (reinterpret_cast<j_decompress_ptr>(common)->input_scan_number > kMaxScans)
      ERREXIT1(common, JERR_BAD_SCAN_SCRIPT, kMaxScans + 1);
  }};
  codec.guarded([&] {
    jpeg_create_decompress(&state);
    state.progress = &progress;
    jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&state, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&state, TRUE);
  });
  std::string exif;
  for (const auto* marker = state.marker_list; marker != nullptr && exif.empty(); marker = marker->next) {
    const std::string_view content(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (content.starts_with("Exif")) exif = content;
  }

  const bool has_inks = state.num_components == 4;
  const bool is_grey =
      mode == ImageReadMode::kGRAYSCALE || (mode == ImageReadMode::kUNCHANGED && state.num_components == 1);
  state.out_color_space = has_inks ? JCS_CMYK : is_grey ? JCS_GRAYSCALE : JCS_RGB;
  Image image(DType::kU8, {state.image_height, state.image_width}, has_inks ? 4 : is_grey ? 1 : 3);
  std::vector<JSAMPROW> rows(image.height());
  for (int64_t y = 0; y < image.height(); ++y) rows[y] = image.row<uint8_t>(y);
  codec.guarded([&] {
    jpeg_start_decompress(&state);
    while (state.output_scanline < rows.size())
      jpeg_read_scanlines(&state, &rows[state.output_scanline], rows.size() - state.output_scanline);
  });
  if (has_inks) image = from_inks(image);
  if (has_inks && is_grey) image = Image(grey(image).tensor().reshaped({image.height(), image.width(), 1}));
  return {image, exif};
}

std::string encode_jpeg(const Image& image, int quality) {
  within(quality, 1, 100, "the quality");
  image.expect_bytes();
  if (image.channels() != 1) image.expect_channels(3);
  expect_size(image.size());
  Destination destination(4096);
  Codec<jpeg_compress_struct> codec;
  jpeg_compress_struct& state = codec.state;
  codec.guarded([&] {
    jpeg_create_compress(&state);
    state.dest = &destination;
    state.image_height = image.height();
    state.image_width = image.width();
    state.input_components = static_cast<int>(image.channels());
    state.in_color_space = image.channels() == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, quality, TRUE);
    jpeg_start_compress(&state, TRUE);
    for (int64_t y = 0; y < image.height(); ++y) {
      auto* row = image.row<uint8_t>(y);
      jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
  });
  destination.bytes.resize(destination.bytes.size() - destination.free_in_buffer);
  return std::move(destination.bytes);
}

}  // namespace sporeling::data
