#include "data/pipeline/sampling.h"
#include "data/sources/schema.h"

namespace sporeling::data {
namespace {

constexpr int64_t kMostRows = 1024;
constexpr int64_t kLargestExtent = 32;

Tensor random_tensor(const TensorType& type, Random& random) {
  Shape shape = type.shape;
  std::ranges::replace(shape, kDynamic, 1 + random.below(kLargestExtent));
  if (is_float(type.dtype)) {
    const Tensor values({DType::kF64, shape});
    for (double& value : values.elements<double>()) value = random.uniform(0, 1);
    return cast(values, type.dtype);
  }
  const Tensor bits({DType::kU64, shape});
  for (uint64_t& value : bits.elements<uint64_t>()) value = type.dtype == DType::kBool ? random() % 2 : random();
  return cast(bits, type.dtype);
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;
using sporeling::DType;

DatasetPointer RandomData(int32_t total_rows, const SchemaArgument& schema, const Names& columns_list, std::nullptr_t) {
  return sporeling::data::dataset("RandomData", [&] {
    Random random(config::get_seed());
    Layout layout = layout_of(schema);
    for (int64_t count = layout.columns.empty() ? 1 + random.below(4) : 0, i = 0; i < count; ++i)
      layout.columns.push_back({sporeling::concat("c", i),
                                {random.chance(0.5) ? DType::kF32 : DType::kI32, {1 + random.below(kLargestExtent)}}});
    layout.choose(columns_list);
    for (const Column& column : layout.columns)
      check(column.type.dtype != DType::kString, "the column '", column.name, "' is of strings");
    if (within(total_rows, 0, INT32_MAX, "the number of rows") != 0) layout.rows = total_rows;
    if (layout.rows == 0) layout.rows = 1 + random.below(kMostRows);
    const auto sample = [=](int64_t index) {
      return Sample{[columns = layout.columns, seed = random.branch(index)] {
        Random draws = seed;
        Row row;
        for (const Column& column : columns) row.push_back(random_tensor(column.type, draws));
        return row;
      }};
    };
    return sampled({layout.names(), layout.rows, sample}, SequentialSampler());
  });
}

}  // namespace mindspore::dataset
