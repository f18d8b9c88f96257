#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api/models.h"
#include "include/api/allocator.h"
#include "include/api/model.h"
#include "include/sporeling/last_error.h"

namespace sporeling::test {

using namespace mindspore;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline constexpr DataType kFloat32 = DataType::kNumberTypeFloat32;

std::shared_ptr<Context> cpu_context(int threads = 1);
std::shared_ptr<Context> context_with(const std::shared_ptr<Allocator>& allocator);
/// The model as a .ms file.
std::string as_ms(const std::string& file);
Status build(Model& model, const std::string& file, const std::shared_ptr<Context>& context = cpu_context());
/// Throws, and so fails the test, if the model does not build.
Model built(const std::string& file, const std::shared_ptr<Context>& context = cpu_context());

MSTensor tensor_of(const Extents& shape, const Floats& values);
void fill(MSTensor tensor, const Floats& values);
/// Empty while the tensor has no data.
Floats values_of(const MSTensor& tensor);
/// Runs a model of one input and one output on its own tensors. Empty if that fails.
Floats run(Model& model, const Floats& input);

/// Matches a status with this code, whose message has `text` in it.
testing::Matcher<const Status&> Fails(StatusCode code, const std::string& text = "");

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& content);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Hands out odd addresses, and fails the test if a block comes back twice or never.
class OddAllocator : public Allocator {
 public:
  ~OddAllocator() override;

  using Allocator::Malloc;
  void* Malloc(size_t size) override;
  void Free(void* ptr) override;
  int RefCount(void* /*ptr*/) override { return -1; }
  int SetRefCount(void* /*ptr*/, int /*ref_count*/) override { return -1; }
  int DecRefCount(void* /*ptr*/, int /*ref_count*/) override { return -1; }
  int IncRefCount(void* /*ptr*/, int /*ref_count*/) override { return -1; }

  size_t bytes() const;

  std::map<const void*, std::vector<char>> blocks;
  bool is_exhausted = false;
};

}  // namespace sporeling::test
