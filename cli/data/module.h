#pragma once

#include "../preparation.h"
#include "../train/examples.h"

// This folder is a module that is loaded on first use, so that the command starts without the dataset library's codecs.

namespace sporeling::cli {

struct MediaModule {
  static constexpr const char* kFile = "libsporeling-media.so";
  static constexpr const char* kSymbol = "SporelingMediaModule";

  decltype(&cli::read_media) read_media;
  decltype(&cli::read_labels) read_labels;
  decltype(&cli::examples_in_folder) examples_in_folder;
};

}  // namespace sporeling::cli
