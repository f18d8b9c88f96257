#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <limits>

#include "base/dtype.h"
#include "base/integers.h"
#include "base/shape.h"
#include "base/tensor.h"
#include "failures.h"

namespace sporeling {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
constexpr int64_t kHuge = int64_t{1} << 32;

TEST(Dims, AnAxisThatIsNotThereIsAnError) {
  EXPECT_TRUE(fails([] { Dims{7}.erase(1); }, Fault::kInvalidModel, "a tensor of 1 axes has no axis 1"));
  EXPECT_TRUE(fails([] { Dims().erase(-1); }, Fault::kInvalidModel, "has no axis -1"));
  EXPECT_TRUE(fails([] { Dims{7}.insert(2, 1); }, Fault::kInvalidModel, "cannot be given an axis 2"));
  EXPECT_TRUE(fails([] { Dims{7, 8}.permuted({0, 2}); }, Fault::kInvalidModel, "has no axis 2"));
}

TEST(DType, HasNumPysNamesAndSizes) {
  std::string all;
  for (int i = 0; i <= static_cast<int>(DType::kF64); ++i) {
    const auto dtype = static_cast<DType>(i);
    const char* family = is_float(dtype)              ? "f"
                         : is_signed_integer(dtype)   ? "i"
                         : is_unsigned_integer(dtype) ? "u"
                                                      : "b";
    all += concat(dtype, ":", family, size_of(dtype), " ");
  }
  EXPECT_EQ(all,
            "bool:b1 int2:i1 int4:i1 int8:i1 int16:i2 int32:i4 int64:i8 uint2:u1 uint4:u1 uint8:u1 uint16:u2 uint32:u4 "
            "uint64:u8 float4_e2m1fn:f1 float8_e4m3fn:f1 float8_e4m3fnuz:f1 float8_e5m2:f1 float8_e5m2fnuz:f1 "
            "float8_e8m0fnu:f1 float16:f2 bfloat16:f2 float32:f4 float64:f8 ");
}

TEST(Integers, RoundUpAndRefuseOverflow) {
  EXPECT_EQ(ceil_div(kLargest, 2), int64_t{1} << 62);
  EXPECT_EQ(round_up(17, 8), 24);
  EXPECT_EQ(round_up(16, 8), 16);
  EXPECT_EQ(checked_add(kLargest - 1, 1), kLargest);
  EXPECT_TRUE(fails([] { checked_add(kLargest, 1); }, Fault::kInvalidModel, "overflows"));
  EXPECT_TRUE(fails([] { checked_mul(kHuge, kHuge); }, Fault::kInvalidModel, "4294967296 * 4294967296"));
}

TEST(Dims, EditsLikeAList) {
  Dims dims{2, 3};
  dims.insert(1, 7);
  dims.push_back(9);
  dims.erase(0);
  EXPECT_EQ(concat(dims), "[7, 3, 9]");
  EXPECT_EQ(concat(dims.slice(1, 3)), "[3, 9]");
  EXPECT_EQ(concat(dims.permuted({2, 0, 1})), "[9, 7, 3]");
  EXPECT_EQ(concat(Dims::iota(3)), "[0, 1, 2]");
  EXPECT_FALSE(dims == dims.slice(0, 2));
}

TEST(Dims, RefusesToGrowPastTheLimit) {
  EXPECT_TRUE(fails([] { Dims::filled(kMaxRank, 1).push_back(1); }, Fault::kPastLimit, "13 axes"));
}

TEST(Shape, CountsElements) {
  EXPECT_EQ(element_count({}), 1);
  EXPECT_EQ(element_count({2, 3, 4}), 24);
  EXPECT_EQ(element_count({2, 0, 4}), 0);
  EXPECT_TRUE(fails([] { element_count({0, kHuge, kHuge}); }, Fault::kInvalidModel, "overflows"));
}

TEST(Shape, BroadcastsAsNumPyDoes) {
  EXPECT_EQ(concat(broadcast_shapes({8, 1, 6, 1}, {7, 1, 5})), "[8, 7, 6, 5]");
  EXPECT_EQ(concat(broadcast_shapes({1}, {3, 0})), "[3, 0]");
  EXPECT_EQ(concat(broadcast_shapes({kDynamic, kDynamic, 1, 4}, {1, 3, kDynamic, kDynamic})), "[?, 3, ?, 4]");
  EXPECT_TRUE(fails([] { broadcast_shapes({2, 3}, {2}); }, Fault::kInvalidModel, "[2, 3] and [2]"));
}

TEST(Shape, StepsAndStridesInRowMajorOrder) {
  EXPECT_EQ(concat(dense_strides({2, 3, 4})), "[12, 4, 1]");
  EXPECT_EQ(concat(broadcast_strides({3, 1, 4}, {4, 4, 1}, 4)), "[0, 4, 0, 1]");
  EXPECT_EQ(offset_at(5, {2, 3}, {1, 10}), 21);
  Dims index{0, 0};
  std::string visited;
  do {
    visited += concat(index);
  } while (next_index(index, {2, 2}));
  EXPECT_EQ(visited, "[0, 0][0, 1][1, 0][1, 1]");
}

TEST(Tensor, BorrowsOrCopies) {
  std::array<int16_t, 3> data{1, 2, 3};
  const TensorType type{DType::kI16, {3}};
  const Tensor borrowed = Tensor::borrow(type, data.data());
  const Tensor copied = Tensor::copy_of(type, data.data());
  data[2] = 7;
  EXPECT_EQ(borrowed.elements<int16_t>()[2], 7);
  EXPECT_EQ(copied.elements<int16_t>()[2], 3);
  EXPECT_EQ(byte_size(type), 6U);
  EXPECT_TRUE(fails([] { byte_size({DType::kF32, {kLargest / 2}}); }, Fault::kInvalidModel, "overflows"));
}

TEST(Tensor, NeedsASize) {
  EXPECT_TRUE(fails([] { Tensor({DType::kF32, {2, kDynamic}}); }, Fault::kInvalidInput, "has no size"));
  EXPECT_TRUE(fails([] { Tensor({DType::kF32, {-2}}); }, Fault::kInvalidInput, "has no size"));
  EXPECT_TRUE(fails([] { Tensor::of_strings({kDynamic}, {"a"}); }, Fault::kInvalidInput, "the shape [?]"));
  EXPECT_TRUE(fails([] { Tensor::of_strings({2}, {"a"}); }, Fault::kInvalidInput, "the shape [2]"));
}

}  // namespace
}  // namespace sporeling
