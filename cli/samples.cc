#include "samples.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <numeric>

#include "array_rows.h"
#include "files.h"
#include "input_arguments.h"
#include "paths.h"
#include "reordered.h"
#include "text.h"

namespace sporeling::cli {

namespace {

namespace fs = std::filesystem;

std::vector<std::string> files_in(const std::string& folder, int64_t most) {
  std::vector<std::string> files;
  for (auto entry = fs::recursive_directory_iterator(path_of(folder)); entry != fs::recursive_directory_iterator();
       ++entry) {
    const bool is_hidden = entry->path().filename().string().starts_with('.') || entry->path().filename() == "__MACOSX";
    if (is_hidden) entry.disable_recursion_pending();
    if (!is_hidden && entry->is_regular_file()) files.push_back(entry->path().string());
  }
  // Whatever lies beside images or arrays, such as a list of labels, is no sample.
  const auto is_typed = [](const std::string& path) { return is_image_file(path) || path.ends_with(".npy"); };
  if (std::ranges::any_of(files, is_typed)) std::erase_if(files, std::not_fn(is_typed));
  if (files.empty()) fail("{} holds no samples", quote(folder));
  std::ranges::sort(files);
  const int64_t count = std::ssize(files);
  for (int64_t i = 1; i < most && count > most; ++i) files[i] = files[i * count / most];
  files.resize(std::min(count, most));
  return files;
}

Array read_bare(const std::string& path, Port input, mindspore::Format own, mindspore::Format given) {
  if (!input.shape.empty() && input.shape[0] < 0) input.shape[0] = 1;
  const size_t size = element_type(input.type).size;
  if (is_dynamic(input.shape) || input.type == mindspore::DataType::kObjectTypeString)
    fail("{} is no image or .npy file, and input {} has no fixed size to read it by", quote(path), quote(input.name));
  const size_t wanted = std::accumulate(input.shape.begin(), input.shape.end(), size, std::multiplies());
  const std::string bytes = InputFile(path).read(wanted + 1);
  if (bytes.size() != wanted)
    fail("{} is no image or .npy file, nor the {} bytes of {}", quote(path), wanted,
         type_text(input.type, input.shape));
  Array array = {input.type, input.shape, bytes};
  const Reordered reordered(input.shape, own, given);
  for (int64_t i = 0; i * size < wanted; ++i) bytes.copy(&array.bytes[reordered.source_of(i) * size], size, i * size);
  return array;
}

/// The files' samples, one after another along the first axis.
Array read_folder(const std::string& folder, const Port& input, mindspore::Format format, const SampleSource& source) {
  std::optional<Array> all;
  for (const std::string& path : files_in(folder, source.most_files)) {
    Array each = is_image_file(path)      ? read_media(path, input, source.preparation)
                 : path.ends_with(".npy") ? read_npy(path)
                                          : read_bare(path, input, format, source.bare_format);
    adopt_type(each, input.type, path);
    if (each.shape.size() < input.shape.size() || each.shape.empty()) each.shape.insert(each.shape.begin(), 1);
    if (!all) {
      all = std::move(each);
      continue;
    }
    if (each.type != all->type ||
        !std::equal(each.shape.begin() + 1, each.shape.end(), all->shape.begin() + 1, all->shape.end())) {
      fail("{} gives {}, unlike the samples before it", quote(path), type_text(each.type, each.shape));
    }
    all->shape[0] += each.shape[0];
    all->bytes += each.bytes;
  }
  return all.value();
}

std::vector<mindspore::MSTensor> batches_of(Array array, const Port& input, const std::string& path) {
  if (array.shape.empty()) array.shape = {1};
  if (array.bytes.empty())
    fail("{} has no samples of numbers: it is {}", quote(path), type_text(array.type, array.shape));
  adopt_type(array, input.type, path);
  // With an axis more than the input, each slice is a whole batch.
  const bool is_stacked = array.shape.size() == input.shape.size() + 1 && !has_open_rank(input.shape);
  const int64_t size = is_stacked || input.shape.empty() ? 1 : std::max<int64_t>(input.shape[0], 1);
  Shape shape(array.shape.begin() + (is_stacked ? 1 : 0), array.shape.end());
  if (!is_stacked) shape[0] = size;
  require_fit(input, array.type, shape, text("a batch of {}", quote(path)));
  if (array.shape[0] < size)
    fail("{} has {}, but a batch of input {} takes {}", quote(path), counted(array.shape[0], "sample"),
         quote(input.name), size);
  std::vector<mindspore::MSTensor> batches;
  std::vector<int64_t> rows(size);
  for (int64_t first = 0; first + size <= array.shape[0]; first += size) {
    std::iota(rows.begin(), rows.end(), first);
    batches.emplace_back(rows_of(array, rows)).SetShape(shape);
  }
  return batches;
}

}  // namespace

std::vector<std::vector<mindspore::MSTensor>> read_samples(LoadedModel& model, const std::vector<Port>& inputs,
                                                           const SampleSource& source) {
  const std::vector<std::string> paths = choose_files(inputs, source.paths, "--calibration");
  std::vector<std::vector<mindspore::MSTensor>> batches;
  size_t longest = 0;
  for (size_t i = 0; i < paths.size(); ++i) {
    const mindspore::Format format = model.api().GetInputs()[i].format();
    batches.push_back(batches_of(
        fs::is_directory(path_of(paths[i])) ? read_folder(paths[i], inputs[i], format, source) : read_npy(paths[i]),
        inputs[i], paths[i]));
    if (batches[i].size() > batches[longest].size()) longest = i;
  }
  std::vector<std::vector<mindspore::MSTensor>> samples(batches.at(longest).size());
  for (size_t i = 0; i < paths.size(); ++i) {
    const size_t count = batches[i].size();
    // One scalar, such as a sample rate, serves every batch.
    if (count != samples.size() && (count > 1 || !inputs[i].shape.empty()))
      fail("{} fills {} batches, but {} fills {}", quote(paths[longest]), samples.size(), quote(paths[i]), count);
    for (size_t k = 0; k < samples.size(); ++k) samples[k].push_back(batches[i][k % count]);
  }
  return samples;
}

}  // namespace sporeling::cli
