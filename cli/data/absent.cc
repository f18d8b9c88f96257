// Stands in for the rest of this folder in a build without the dataset library.

#include "../preparation.h"
#include "../text.h"
#include "../train/examples.h"

namespace sporeling::cli {
namespace {

[[noreturn]] void refuse(const std::string& path) {
  fail("cannot read {}: this build has no dataset library", quote(path));
}

}  // namespace

Array read_media(const std::string& path, const Port&, const Preparation&) { refuse(path); }

std::vector<std::string> read_labels(const std::string& path) { refuse(path); }

Examples examples_in_folder(const Port&, const std::string& folder, const Preparation&) { refuse(folder); }

}  // namespace sporeling::cli
