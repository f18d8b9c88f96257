#include "module.h"

// NOLINTNEXTLINE(readability-identifier-naming): the list of exports goes by this prefix.
extern "C" MS_API const sporeling::cli::MediaModule SporelingMediaModule = {
    sporeling::cli::read_media, sporeling::cli::read_labels, sporeling::cli::examples_in_folder};
