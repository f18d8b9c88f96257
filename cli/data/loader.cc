// Stands in for the rest of this folder in the programs, and passes each call on to the module.

#ifdef SPORELING_DATA
#include <dlfcn.h>
#endif

#include <filesystem>

#include "../text.h"
#include "module.h"

namespace sporeling::cli {
namespace {

const MediaModule& load_module(const std::string& path) {
#ifdef SPORELING_DATA
  const std::filesystem::path prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  void* const library = dlopen((prefix / "lib" / MediaModule::kFile).c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* const module = library != nullptr ? dlsym(library, MediaModule::kSymbol) : nullptr;
  if (module == nullptr) fail("cannot read {} without the dataset library and its codecs: {}", quote(path), dlerror());
  return *static_cast<const MediaModule*>(module);
#else
  fail("cannot read {}: this build has no dataset library", quote(path));
#endif
}

/// `path` is only for the message of a failure.
const MediaModule& module_for(const std::string& path) {
  static const MediaModule& loaded = load_module(path);
  return loaded;
}

}  // namespace

Array read_media(const std::string& path, const Port& input, const Preparation& preparation) {
  return module_for(path).read_media(path, input, preparation);
}

std::vector<std::string> read_labels(const std::string& path) { return module_for(path).read_labels(path); }

Examples examples_in_folder(const Port& port, const std::string& folder, const Preparation& preparation) {
  return module_for(folder).examples_in_folder(port, folder, preparation);
}

}  // namespace sporeling::cli
