// Usage: fuzz --target=NAME [libFuzzer's options] CORPUS...

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "fuzz/mutation.h"
#include "fuzz/target.h"
#include "include/sporeling/limits.h"

namespace fuzz {
namespace {

Target chosen;

/// Low enough that whatever they allow is quick, so that a slow or large input has got round them.
void tighten_limits() {
  SporelingSetLimit("file_bytes", 4 << 20);
  SporelingSetLimit("unpacked_bytes", 1 << 18);
  SporelingSetLimit("nodes", 10'000);
  SporelingSetLimit("expanded_nodes", 1000);
  SporelingSetLimit("loop_iterations", 32);
  SporelingSetLimit("work", 1 << 20);
  SporelingSetLimit("image_pixels", 1 << 16);
  SporelingSetLimit("memory_bytes", 16 << 20);
}

struct Folder {
  std::string path = std::filesystem::temp_directory_path() / "sporeling-fuzz-XXXXXX";

  Folder() {
    if (mkdtemp(path.data()) == nullptr) std::abort();
  }
  ~Folder() { std::filesystem::remove_all(path); }
};

}  // namespace

const std::string& folder() {
  static const Folder made;
  return made.path;
}

std::string put(const std::string& name, std::string_view content) {
  std::string path = folder() + "/" + name;
  if (name.find('/') != name.npos) std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  if (write(file, content.data(), content.size()) != std::ssize(content) || ftruncate(file, std::ssize(content)) != 0)
    std::abort();
  close(file);
  return path;
}

std::string released(const std::string& name) { return SPORELING_RELEASED "/0.1.0/" + name; }

}  // namespace fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's signatures.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  std::vector<fuzz::Target> targets = {{"calls", fuzz::make_calls}};
  for (const auto& some : {fuzz::model_targets(), fuzz::tool_targets(), fuzz::data_targets()})
    targets.insert(targets.end(), some.begin(), some.end());
  for (const fuzz::Target& target : targets) {
    if (std::count(*arguments, *arguments + *count, "--target=" + std::string(target.name)) == 0) continue;
    fuzz::chosen = target;
    fuzz::tighten_limits();
    return 0;
  }
  std::cout << "Give --target= one of these:\n";
  for (const fuzz::Target& target : targets) std::cout << target.name << "\n";
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* input, size_t size) {
  fuzz::chosen.read({input, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* input, size_t size, size_t room, unsigned seed) {
  fuzz::Dice dice(seed);
  return fuzz::mutated({input, size}, fuzz::chosen.structure, room, dice).copy(input, room);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const char* first, size_t first_size, const char* second,
                                            size_t second_size, char* result, size_t room, unsigned seed) {
  fuzz::Dice dice(seed);
  return fuzz::crossed({first, first_size}, {second, second_size}, fuzz::chosen.structure, dice).copy(result, room);
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
