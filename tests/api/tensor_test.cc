#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "api/helpers.h"

namespace sporeling::test {
namespace {

using Created = std::unique_ptr<MSTensor, decltype([](MSTensor* tensor) { MSTensor::DestroyTensorPtr(tensor); })>;

TEST(Tensor, CreatingCopiesAndARefBorrows) {
  Floats values{1, 2, 3, 4, 5, 6};
  const Created copy(MSTensor::CreateTensor("t", kFloat32, {2, 3}, values.data(), 24));
  const Created ref(MSTensor::CreateRefTensor("t", kFloat32, {2, 3}, values.data(), 24));
  values[0] = 9;
  EXPECT_THAT(values_of(*copy), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(ref->Data().get(), values.data());
  EXPECT_EQ(copy->Name(), "t");
  EXPECT_EQ(copy->ElementNum(), 6);
  EXPECT_TRUE(copy->IsConst());
}

TEST(Tensor, CreatingRefusesNonsenseAndSaysWhy) {
  const Floats values(6);
  EXPECT_EQ(MSTensor::CreateTensor("t", kFloat32, {2, 3}, values.data(), 20), nullptr);
  EXPECT_THAT(SporelingLastError(), AllOf(HasSubstr("float32[2, 3]"), HasSubstr("24"), HasSubstr("20")));
  EXPECT_EQ(MSTensor::CreateTensor("t", kFloat32, {2, 3}, nullptr, 24), nullptr);
  EXPECT_EQ(MSTensor::CreateTensor("t", kFloat32, {-1, 3}, values.data(), 24), nullptr);
  EXPECT_EQ(MSTensor::CreateTensor("t", kFloat32, {-2, -3}, nullptr, 0), nullptr);
  EXPECT_EQ(MSTensor::CreateTensor("t", DataType::kTypeUnknown, {6}, values.data(), 24), nullptr);
  // 2^62 + 6 floats would wrap round to 24 bytes.
  EXPECT_EQ(MSTensor::CreateRefTensor("t", kFloat32, {(int64_t{1} << 62) + 6}, values.data(), 24), nullptr);
  EXPECT_TRUE(MSTensor("t", kFloat32, {2, 3}, values.data(), 20) == nullptr);
}

TEST(Tensor, HasNoDataUntilAskedAndThenZeros) {
  const Created tensor(MSTensor::CreateTensor("t", kFloat32, {-1, 2}, nullptr, 0));
  EXPECT_EQ(tensor->ElementNum(), 0);
  EXPECT_EQ(tensor->MutableData(), nullptr);
  tensor->SetShape({1, 2});
  EXPECT_EQ(tensor->Data(), nullptr);
  EXPECT_EQ(tensor->Clone(), nullptr);
  EXPECT_NE(tensor->MutableData(), nullptr);
  EXPECT_THAT(values_of(*tensor), ElementsAre(0, 0));
}

TEST(Tensor, ConstructorFillsInZerosAndAnAxis) {
  EXPECT_THAT(values_of(MSTensor("t", kFloat32, {2}, nullptr, 8)), ElementsAre(0, 0));
  EXPECT_THAT(tensor_of({}, {1, 2, 3}).Shape(), ElementsAre(3));
  EXPECT_THAT(tensor_of({}, {1}).Shape(), IsEmpty());
}

TEST(Tensor, CopiesAliasAndClonesDoNot) {
  const MSTensor tensor = tensor_of({2}, {1, 2});
  MSTensor copy = tensor;
  copy.SetFormat(NC);
  copy.SetQuantParams({{.bit_num = 8, .scale = 0.5}});
  const Created clone(tensor.Clone());
  fill(copy, {3, 4});
  EXPECT_TRUE(copy == tensor);
  EXPECT_TRUE(*clone != tensor);
  EXPECT_THAT(values_of(tensor), ElementsAre(3, 4));
  EXPECT_THAT(values_of(*clone), ElementsAre(1, 2));
  EXPECT_EQ(clone->format(), NC);
  EXPECT_EQ(clone->QuantParams().at(0).scale, 0.5);
}

TEST(Tensor, NeverShowsFewerBytesThanItsShapeCallsFor) {
  MSTensor tensor = tensor_of({4}, {1, 2, 3, 4});
  tensor.SetShape({16});
  EXPECT_EQ(tensor.Data(), nullptr);
  tensor.SetShape({1, 2});
  EXPECT_THAT(values_of(tensor), ElementsAre(1, 2));
  tensor.SetShape({5});
  tensor.MutableData();
  EXPECT_EQ(values_of(tensor), Floats(5));
}

TEST(Tensor, NullAndDefaultHandlesAreHarmless) {
  EXPECT_TRUE(MSTensor() != nullptr);
  EXPECT_TRUE(MSTensor(nullptr) == nullptr);
  EXPECT_EQ(MSTensor(nullptr).ElementNum(), -1);
  for (MSTensor tensor : {MSTensor(), MSTensor(nullptr)}) {
    EXPECT_EQ(tensor.Name(), "");
    EXPECT_EQ(tensor.DataType(), DataType::kTypeUnknown);
    EXPECT_THAT(tensor.Shape(), IsEmpty());
    EXPECT_EQ(tensor.DataSize(), 0);
    EXPECT_EQ(tensor.Data(), nullptr);
    EXPECT_EQ(tensor.MutableData(), nullptr);
    EXPECT_EQ(tensor.Clone(), nullptr);
    EXPECT_EQ(tensor.allocator(), nullptr);
    EXPECT_EQ(tensor.QuantParams().size(), 0);
    EXPECT_FALSE(tensor.IsConst());
    EXPECT_THAT(MSTensor::TensorToStrings(tensor), IsEmpty());
    tensor.SetTensorName("t");
    tensor.SetDataType(kFloat32);
    tensor.SetShape({1});
    tensor.SetFormat(NC);
    tensor.SetQuantParams({});
    tensor.SetAllocator(nullptr);
    tensor.SetData(nullptr);
  }
  MSTensor::DestroyTensorPtr(nullptr);
}

class Ownership : public testing::Test {
 protected:
  MSTensor make_tensor() const {
    MSTensor tensor("t", kFloat32, {2}, nullptr, 0);
    tensor.SetAllocator(allocator_);
    return tensor;
  }

  std::shared_ptr<OddAllocator> allocator_ = std::make_shared<OddAllocator>();
};

TEST_F(Ownership, OnlyTheLatestOwnedDataAreReleased) {
  void* first = allocator_->Malloc(8);
  void* borrowed = allocator_->Malloc(8);
  {
    MSTensor tensor = make_tensor();
    tensor.SetData(first);
    tensor.SetData(allocator_->Malloc(8));
    tensor.SetData(tensor.MutableData());
    make_tensor().SetData(borrowed, false);
  }
  EXPECT_EQ(allocator_->blocks.size(), 2);
  allocator_->Free(first);
  allocator_->Free(borrowed);
}

TEST_F(Ownership, AnotherTensorsDataAreShared) {
  MSTensor taker = make_tensor();
  {
    MSTensor giver = make_tensor();
    fill(giver, {1, 2});
    taker.SetData(giver.MutableData());
  }
  ASSERT_EQ(allocator_->blocks.size(), 1);
  EXPECT_THAT(values_of(taker), ElementsAre(1, 2));
  taker = MSTensor();
  EXPECT_EQ(allocator_->blocks.size(), 0);
}

TEST_F(Ownership, ItsOwnDataCanBePutBack) {
  MSTensor tensor = make_tensor();
  fill(tensor, {1, 2});
  void* own = tensor.MutableData();
  Floats other{3, 4};
  tensor.SetData(other.data(), false);
  EXPECT_THAT(values_of(tensor), ElementsAre(3, 4));
  tensor.SetData(own);
  EXPECT_THAT(values_of(tensor), ElementsAre(1, 2));
}

TEST(Tensor, TellsMallocsDataFromThoseOfTheLibrarysAllocator) {
  const auto allocator = Allocator::Create();
  void* block = allocator->Malloc(8);
  for (void* data : {block, std::malloc(8)}) {  // LeakSanitizer sees to the second.
    MSTensor tensor("t", kFloat32, {2}, nullptr, 0);
    tensor.SetAllocator(allocator);
    tensor.SetData(data);
  }
  EXPECT_EQ(allocator->RefCount(block), -1);
}

TEST(Tensor, ReadsRawFiles) {
  const Floats values{1, 2};
  const TemporaryFile file(std::string(reinterpret_cast<const char*>(values.data()), 8));
  EXPECT_THAT(Created(MSTensor::CreateTensorFromFile(file.path()))->Shape(), ElementsAre(8));
  EXPECT_EQ(values_of(*Created(MSTensor::CreateTensorFromFile(file.path(), kFloat32, {1, 2}))), values);
  EXPECT_EQ(MSTensor::CreateTensorFromFile(file.path(), kFloat32, {3}), nullptr);
  EXPECT_EQ(MSTensor::CreateTensorFromFile(TemporaryFile("").path(), kFloat32, {3}), nullptr);
  EXPECT_EQ(MSTensor::CreateTensorFromFile(file.path() + ".missing"), nullptr);
  EXPECT_THAT(SporelingLastError(), HasSubstr(".missing"));
}

TEST(StringTensor, HasACountOffsetsAndBytes) {
  const std::vector<std::string> strings{"ab", "", std::string("c\0d", 3)};
  const Created tensor(MSTensor::StringsToTensor("s", strings));
  ASSERT_THAT(tensor->Shape(), ElementsAre(25));
  std::array<int32_t, 5> header{};
  std::memcpy(header.data(), tensor->Data().get(), sizeof header);
  EXPECT_THAT(header, ElementsAre(3, 20, 22, 22, 25));
  EXPECT_EQ(MSTensor::TensorToStrings(*tensor), strings);
}

TEST(StringTensor, DamageGivesNoStrings) {
  for (const int word : {0, 1, 2, 3}) {
    for (const int32_t value : {-1, 21, INT32_MAX}) {
      const Created tensor(MSTensor::StringsToTensor("s", {"ab", "cd"}));
      static_cast<int32_t*>(tensor->MutableData())[word] = value;
      EXPECT_THAT(MSTensor::TensorToStrings(*tensor), IsEmpty()) << word << " = " << value;
    }
  }
}

TEST(Tensor, KeepsTheAddressOfDeviceData) {
  float memory = 0;
  MSTensor tensor = MSTensor::CreateDeviceTensor("t", kFloat32, {1}, &memory, 4);
  EXPECT_TRUE(tensor.IsDevice());
  EXPECT_EQ(tensor.GetDeviceData(), &memory);
  EXPECT_EQ(tensor.Data(), nullptr);
  MSTensor(tensor.impl()).SetDeviceData(nullptr);
  EXPECT_FALSE(tensor.IsDevice());

  EXPECT_EQ(MSTensor::CreateDeviceTensor("t", kFloat32, {2}, &memory, 4), nullptr);
  MSTensor null = MSTensor::CreateDeviceTensor("t", kFloat32, {1}, nullptr, 4);
  null.SetDeviceData(&memory);
  EXPECT_EQ(null.GetDeviceData(), nullptr);
}

}  // namespace
}  // namespace sporeling::test
