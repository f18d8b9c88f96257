#include "data/sources/folders.h"

#include <strings.h>

#include "base/file_bytes.h"
#include "data/image/codecs.h"

namespace sporeling::data {

Names entries_of(const fs::path& folder, bool wants_folders) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) fail(Fault::kFile, "cannot open the folder ", folder.string(), ": ", error.message());
  Names names;
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && entry.is_directory(error) == wants_folders) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

bool has_extension(const fs::path& file, const std::string& extension) {
  return strcasecmp(file.extension().c_str(), extension.c_str()) == 0;
}

fs::path inside(const fs::path& folder, const std::string& name) {
  fs::path path = folder / name;
  const fs::path start = fs::absolute(folder / ".").lexically_normal();
  const fs::path descent = fs::absolute(path).lexically_normal().lexically_relative(start);
  expect(name.find('\0') == name.npos && !descent.empty() && *descent.begin() != "..", "the name '", name,
         "' leads out of the folder '", folder.string(), "'");
  return path;
}

Tensor image_column(const std::string& path, bool decodes) {
  const Tensor bytes = bytes_tensor(FileBytes(path).content());
  return decodes ? naming(path, [&] { return decode_colour(bytes); }) : bytes;
}

Tensor column_of(const std::vector<uint32_t>& values) {
  return tensor_of(DType::kU32, {std::ssize(values), 1}, values);
}

std::map<std::string, int32_t> number_classes(std::map<std::string, int32_t> found,
                                              const std::map<std::string, int32_t>& given) {
  int32_t next = 0;
  for (auto& [name, label] : found) label = given.empty() ? next++ : given.at(name);
  return found;
}

}  // namespace sporeling::data
