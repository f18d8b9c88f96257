#include "api/helpers.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "include/api/serialization.h"

namespace sporeling::test {

std::shared_ptr<Context> cpu_context(int threads) {
  auto context = std::make_shared<Context>();
  context->SetThreadNum(threads);
  context->MutableDeviceInfo().push_back(std::make_shared<CPUDeviceInfo>());
  return context;
}

Status build(Model& model, const std::string& file, const std::shared_ptr<Context>& context) {
  return model.Build(file.data(), file.size(), kMindIR, context);
}

Model built(const std::string& file, const std::shared_ptr<Context>& context) {
  Model model;
  const Status status = build(model, file, context);
  if (!status) throw std::runtime_error(status.ToString());
  return model;
}

std::shared_ptr<Context> context_with(const std::shared_ptr<Allocator>& allocator) {
  auto context = cpu_context();
  context->MutableDeviceInfo()[0]->SetAllocator(allocator);
  return context;
}

std::string as_ms(const std::string& file) {
  Buffer written;
  EXPECT_EQ(Serialization::ExportModel(built(file), kMindIR, &written), kSuccess);
  return {static_cast<const char*>(written.Data()), written.DataSize()};
}

MSTensor tensor_of(const Extents& shape, const Floats& values) {
  return {"given", kFloat32, shape, values.data(), values.size() * sizeof(float)};
}

void fill(MSTensor tensor, const Floats& values) {
  ASSERT_EQ(tensor.DataSize(), values.size() * sizeof(float));
  std::memcpy(tensor.MutableData(), values.data(), tensor.DataSize());
}

Floats values_of(const MSTensor& tensor) {
  if (!tensor.Data() || tensor.DataSize() == 0) return {};
  Floats values(tensor.DataSize() / sizeof(float));
  std::memcpy(values.data(), tensor.Data().get(), tensor.DataSize());
  return values;
}

Floats run(Model& model, const Floats& input) {
  fill(model.GetInputs().at(0), input);
  return model.Predict() ? values_of(model.GetOutputs().at(0)) : Floats();
}

testing::Matcher<const Status&> Fails(StatusCode code, const std::string& text) {
  return AllOf(testing::Property(&Status::StatusCode, code), testing::Property(&Status::ToString, HasSubstr(text)));
}

TemporaryFile::TemporaryFile(const std::string& content) : path_(testing::TempDir() + "sporeling-XXXXXX") {
  close(mkstemp(path_.data()));
  std::ofstream(path_, std::ios::binary) << content;
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

OddAllocator::~OddAllocator() { EXPECT_EQ(blocks.size(), 0); }

void* OddAllocator::Malloc(size_t size) {
  if (is_exhausted) return nullptr;
  std::vector<char> block(size + 1, '\xff');
  void* address = block.data() + 1;
  blocks[address] = std::move(block);
  return address;
}

size_t OddAllocator::bytes() const {
  size_t total = 0;
  for (const auto& [address, block] : blocks) total += block.size() - 1;
  return total;
}

void OddAllocator::Free(void* ptr) { EXPECT_EQ(blocks.erase(ptr), 1); }

}  // namespace sporeling::test
