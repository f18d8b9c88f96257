#pragma once

#include <CLI/App.hpp>

#include <string>

// Both are made from the parser, so neither can fall behind it.

namespace sporeling::cli {

std::string manual_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);

}  // namespace sporeling::cli
