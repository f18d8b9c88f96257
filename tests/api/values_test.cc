#include <cstdint>
#include <sstream>

#include "api/helpers.h"
#include "include/sporeling/inspect.h"

namespace sporeling::test {
namespace {

TEST(Status, ComparesAndConvertsByCode) {
  EXPECT_TRUE(Status().IsOk());
  EXPECT_EQ(static_cast<int>(Status::OK()), 0);
  const Status status(kLiteInputTensorError, "too small");
  EXPECT_FALSE(status);
  EXPECT_TRUE(status.IsError());
  EXPECT_EQ(static_cast<int>(status), -101);
  EXPECT_TRUE(status == Status(kLiteInputTensorError, "too large"));
  EXPECT_TRUE(status != kLiteError);
}

TEST(Status, FallsBackOnTheMeaningOfItsCode) {
  EXPECT_EQ(Status(kLiteNullptr).ToString(), Status::CodeAsString(kLiteNullptr));
  EXPECT_NE(Status::CodeAsString(kLiteNullptr), Status::CodeAsString(kSuccess));
  std::ostringstream stream;
  stream << Status(kLiteError, "the cause");
  EXPECT_EQ(stream.str(), "the cause");
}

TEST(Status, KeepsItsPlaceAndLeavesCopiesAlone) {
  const Status original(kMDSyntaxError, 12, "parse.cc", "a stray comma");
  Status copy = original;
  EXPECT_THAT(copy.SetErrDescription("no comma"), AllOf(HasSubstr("no comma"), HasSubstr("parse.cc:12")));
  EXPECT_EQ(original.GetErrDescription(), "a stray comma");
  EXPECT_EQ(copy.GetLineOfCode(), 12);
  EXPECT_EQ(copy.GetFileName(), "parse.cc");
  EXPECT_EQ(Status(kLiteError, 1, nullptr).GetFileName(), "");
}

std::string text_of(const Buffer& buffer) { return {static_cast<const char*>(buffer.Data()), buffer.DataSize()}; }

TEST(Buffer, CopiesShareAndClonesDoNot) {
  Buffer buffer("abc", 3);
  const Buffer copy = buffer;
  const Buffer clone = buffer.Clone();
  ASSERT_TRUE(buffer.ResizeData(4));
  EXPECT_EQ(text_of(copy), std::string("abc\0", 4));
  EXPECT_EQ(text_of(clone), "abc");
  EXPECT_EQ(text_of(Buffer(nullptr, 2)), std::string(2, '\0'));
}

TEST(Buffer, TakesItsOwnBytesAndSurvivesFailures) {
  Buffer buffer("abcd", 4);
  ASSERT_TRUE(buffer.SetData(static_cast<const char*>(buffer.Data()) + 1, 2));
  EXPECT_FALSE(buffer.SetData(nullptr, 1));
  EXPECT_FALSE(buffer.ResizeData(SIZE_MAX));
  EXPECT_EQ(text_of(buffer), "bc");
}

TEST(Allocator, AlignsBlocksAndKeepsTheirCounts) {
  const auto allocator = Allocator::Create();
  void* block = allocator->Malloc(3);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 64, 0);
  EXPECT_EQ(allocator->RefCount(block), 0);
  EXPECT_EQ(allocator->SetRefCount(block, 5), 5);
  EXPECT_EQ(allocator->IncRefCount(block, 2), 7);
  EXPECT_EQ(allocator->DecRefCount(block, 3), 4);
  allocator->Free(block);
  EXPECT_EQ(allocator->RefCount(block), -1);
  allocator->Free(nullptr);
  EXPECT_EQ(allocator->Malloc(SIZE_MAX), nullptr);
}

TEST(Version, NamesTheApiAndTheProduct) {
  EXPECT_THAT(Version(), testing::MatchesRegex("MindSpore Lite [0-9]+\\.[0-9]+\\.[0-9]+"));
  EXPECT_THAT(ProductVersion(), testing::MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));
  EXPECT_NE(InstructionSet(), "");
  EXPECT_GE(DefaultThreads(), 1);
}

TEST(Status, TakesANewMessageAndComparesByCode) {
  Status status(kLiteError, "old");
  status.SetStatusMsg("new");
  EXPECT_EQ(status.ToString(), "new");
  EXPECT_FALSE(status != Status(kLiteError));
  EXPECT_TRUE(status != Status());
}

TEST(Buffer, CanBeWritten) {
  Buffer buffer("ab", 2);
  static_cast<char*>(buffer.MutableData())[1] = 'c';
  EXPECT_EQ(std::string(static_cast<const char*>(buffer.Data()), 2), "ac");
}

TEST(DualAbi, RespellsStringsInEveryContainer) {
  using Chars = std::vector<char>;
  const Chars a = {'a'};
  const Chars b = {'b'};
  const auto expect_both_ways = [](const auto& strings, const auto& chars, auto to_chars, auto to_strings) {
    EXPECT_EQ(to_chars(strings), chars);
    EXPECT_EQ(to_strings(chars), strings);
  };
  using std::map;
  using std::pair;
  using std::string;
  using std::vector;
  expect_both_ways(string("a"), a, StringToChar, CharToString);
  expect_both_ways(pair<string, int>("a", 1), pair(a, 1), PairStringToChar, PairCharToString);
  expect_both_ways(vector<string>{"b", "a"}, vector{b, a}, VectorStringToChar, VectorCharToString);
  expect_both_ways(std::set<string>{"a", "b"}, std::set{a, b}, SetStringToChar, SetCharToString);
  expect_both_ways(map<string, string>{{"a", "b"}}, map<Chars, string>{{a, "b"}}, MapStringToChar<string>,
                   MapCharToString<string>);
  expect_both_ways(map<string, string>{{"a", "b"}}, map<Chars, Chars>{{a, b}}, MapStringToVectorChar,
                   MapVectorCharToString);
  expect_both_ways(std::unordered_map<string, string>{{"a", "b"}}, map<Chars, Chars>{{a, b}}, UnorderedMapStringToChar,
                   UnorderedMapCharToString);
  expect_both_ways(map<string, map<string, string>>{{"a", {{"b", "a"}}}}, map<Chars, map<Chars, Chars>>{{a, {{b, a}}}},
                   MapMapStringToChar, MapMapCharToString);
  expect_both_ways(vector<pair<string, vector<int>>>{{"a", {1, 2}}}, vector<pair<Chars, vector<int>>>{{a, {1, 2}}},
                   ClassIndexStringToChar, ClassIndexCharToString);
  EXPECT_THAT(PairStringInt64ToPairCharInt64({{"a", 5}}), ElementsAre(testing::Pair(a, 5)));

  const map<Chars, int> from = {{a, 1}};
  std::unordered_map<string, int> to;
  TensorMapCharToString<int>(nullptr, &to);
  TensorMapCharToString(&from, &to);
  EXPECT_THAT(to, ElementsAre(testing::Pair("a", 1)));
}

}  // namespace
}  // namespace sporeling::test
