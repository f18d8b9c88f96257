#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace sporeling::test {

/// For tests of the published models in the folder that SPORELING_CORPUS names.
class Corpus : public testing::Test {
 protected:
  void SetUp() override {
    const char* named = std::getenv("SPORELING_CORPUS");
    if (named == nullptr || *named == 0) GTEST_SKIP() << "SPORELING_CORPUS is not set";
    folder_ = named;
  }

  static std::string content_of(const std::filesystem::path& path) {
    std::string bytes(std::filesystem::file_size(path), 0);
    std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }

  std::filesystem::path folder_;
};

}  // namespace sporeling::test
