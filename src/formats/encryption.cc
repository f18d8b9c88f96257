#include "formats/encryption.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/memory.h"
#include "base/system.h"

namespace sporeling {
namespace {

constexpr uint32_t kGcmMagic = 0x7F3A5ED8;
constexpr uint32_t kCbcMagic = 0x7F3A5ED9;
constexpr uint32_t kSm4Magic = 0x7F3A5EDA;
constexpr size_t kMostPlainBytes = size_t{64} << 20;
/// Of a tag, and of a cipher's block.
constexpr int kAesBytes = 16;
/// Upstream stores a vector of 16 bytes for GCM, and uses only these. We store no more, so that every byte counts.
constexpr int kGcmVectorBytes = 12;

/// One block's pass through libcrypto's EVP interface, which is the same in versions 1.1 and 3.
class Cipher {
 public:
  Cipher(const Secret& secret, std::string_view vector, bool encrypts)
      : library_(open(secret.library)),
        context_(call<void*>("EVP_CIPHER_CTX_new"), find<void, void*>("EVP_CIPHER_CTX_free")) {
    const bool is_gcm = secret.mode == "AES-GCM";
    const auto* kind = call<const void*>(concat("EVP_aes_", 8 * secret.key.size(), is_gcm ? "_gcm" : "_cbc").c_str());
    require_done(context_ &&
                 find<int, void*, const void*, void*, const char*, const char*, int>("EVP_CipherInit_ex")(
                     context_.get(), kind, nullptr, secret.key.data(), vector.data(), encrypts ? 1 : 0) == 1);
  }

  static std::string random_vector(const Secret& secret) {
    const int size = secret.mode == "AES-GCM" ? kGcmVectorBytes : kAesBytes;
    std::string vector(size, 0);
    void* const function = symbol(open(secret.library), "RAND_bytes");
    require_done(reinterpret_cast<int (*)(char*, int)>(function)(vector.data(), size) == 1);
    return vector;
  }

  void expect_tag(std::string tag) { control(kSetTag, kAesBytes, tag.data()); }
  std::string tag() {
    std::string tag(kAesBytes, 0);
    control(kGetTag, kAesBytes, tag.data());
    return tag;
  }

  /// `to` has room for one more of the cipher's blocks. Returns the bytes written, or -1 if a check fails.
  int run(std::string_view from, char* to) {
    int first = 0;
    int last = 0;
    require_done(
        call<int>("EVP_CipherUpdate", context_.get(), to, &first, from.data(), static_cast<int>(from.size())) == 1);
    return call<int>("EVP_CipherFinal_ex", context_.get(), to + first, &last) == 1 ? first + last : -1;
  }

 private:
  enum Control { kGetTag = 0x10, kSetTag = 0x11 };

  /// It is never closed, since it registers handlers for the process's exit.
  static void* open(const std::string& path) {
#ifdef _WIN32
    constexpr std::array kUsualNames = {"libcrypto-3-x64.dll", "libcrypto-1_1-x64.dll"};
#else
    constexpr std::array kUsualNames = {"libcrypto.so.3", "libcrypto.so.1.1"};
#endif
    void* library = os::open_library(path.empty() ? kUsualNames[0] : path);
    if (library == nullptr && path.empty()) library = os::open_library(kUsualNames[1]);
    if (library == nullptr) fail(Fault::kFile, "encryption needs OpenSSL's libcrypto: ", os::library_error());
    return library;
  }

  static void* symbol(void* library, const char* name) {
    void* const address = os::find_symbol(library, name);
    if (address == nullptr) fail(Fault::kFile, "the library given as libcrypto has no ", name);
    return address;
  }

  static void require_done(bool condition) { require_support(condition, "libcrypto has failed"); }

  template <typename Result, typename... Arguments>
  auto find(const char* name) const -> Result (*)(Arguments...) {
    return reinterpret_cast<Result (*)(Arguments...)>(symbol(library_, name));
  }

  template <typename Result, typename... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return find<Result, Arguments...>(name)(arguments...);
  }

  void control(int request, int size, void* data) {
    require_done(call<int>("EVP_CIPHER_CTX_ctrl", context_.get(), request, size, data) == 1);
  }

  void* library_;
  std::unique_ptr<void, void (*)(void*)> context_;
};

uint32_t magic_of(const Secret& secret) {
  if (secret.mode != "AES-GCM" && secret.mode != "AES-CBC") {
    fail(Fault::kInvalidArgument, "the mode of encryption must be AES-GCM or AES-CBC, not '", secret.mode, "'");
  }
  if (const size_t size = secret.key.size(); size != 16 && size != 24 && size != 32) {
    fail(Fault::kInvalidArgument, "a key must have 16, 24 or 32 bytes, not ", size);
  }
  return secret.mode == "AES-GCM" ? kGcmMagic : kCbcMagic;
}

void require_whole(bool condition) { require(condition, "the encrypted file is cut off or damaged"); }

std::string_view take(std::string_view& rest, size_t size) {
  require_whole(size <= rest.size());
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

uint32_t take_number(std::string_view& rest) {
  uint32_t number = 0;
  std::memcpy(&number, take(rest, sizeof(number)).data(), sizeof(number));
  return number;
}

std::string_view take_sized(std::string_view& rest) { return take(rest, take_number(rest)); }

void put_number(std::string& bytes, size_t number) {
  const auto narrow = static_cast<uint32_t>(number);
  bytes.append(reinterpret_cast<const char*>(&narrow), sizeof(narrow));
}

}  // namespace

bool is_encrypted(std::string_view content) {
  if (content.size() < sizeof(uint32_t)) return false;
  const uint32_t magic = take_number(content);
  return magic == kGcmMagic || magic == kCbcMagic || magic == kSm4Magic;
}

std::shared_ptr<const FileBytes> decrypt(const FileBytes& file, const Secret& secret) {
  const uint32_t magic = magic_of(secret);
  std::string_view rest = file.content();
  require(is_encrypted(rest), "a key was given, but the file is not encrypted");
  check_room_for(rest.size());
  std::vector<std::byte> plain(rest.size() + kAesBytes);
  size_t size = 0;
  while (!rest.empty()) {
    const uint32_t found = take_number(rest);
    require_support(found != kSm4Magic, "the file is encrypted with SM4, which is not supported");
    require_whole(found == kGcmMagic || found == kCbcMagic);
    require(found == magic, "the file is encrypted with ", found == kGcmMagic ? "AES-GCM" : "AES-CBC", ", not ",
            secret.mode);
    const std::string_view tag = take(rest, magic == kGcmMagic ? kAesBytes : 0);
    std::string_view block = take_sized(rest);
    const std::string_view vector = take_sized(block);
    const std::string_view text = take_sized(block);
    require_whole(block.empty() && text.size() <= kMostPlainBytes + kAesBytes &&
                  (vector.size() == kAesBytes || (magic == kGcmMagic && vector.size() == kGcmVectorBytes)));
    Cipher cipher(secret, vector, false);
    if (magic == kGcmMagic) cipher.expect_tag(std::string(tag));
    const int written = cipher.run(text, reinterpret_cast<char*>(plain.data() + size));
    require(written >= 0, "the key is wrong, or the encrypted file has been changed");
    size += written;
    file.evict(std::as_bytes(std::span(text)));
  }
  plain.resize(size);
  return std::make_shared<const FileBytes>(std::move(plain), file.path());
}

std::string encrypt(std::string_view plain, const Secret& secret) {
  const uint32_t magic = magic_of(secret);
  std::string file;
  for (size_t done = 0; done < plain.size(); done += kMostPlainBytes) {
    const std::string_view part = plain.substr(done, kMostPlainBytes);
    const std::string vector = Cipher::random_vector(secret);
    Cipher cipher(secret, vector, true);
    std::string text(part.size() + kAesBytes, 0);
    const int written = cipher.run(part, text.data());
    require_support(written >= 0, "libcrypto has failed");
    put_number(file, magic);
    if (magic == kGcmMagic) file += cipher.tag();
    put_number(file, 2 * sizeof(uint32_t) + vector.size() + written);
    put_number(file, vector.size());
    file += vector;
    put_number(file, written);
    file.append(text, 0, written);
  }
  return file;
}

}  // namespace sporeling
