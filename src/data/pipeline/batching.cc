#include "base/integers.h"
#include "data/core/boundary.h"
#include "data/pipeline/node.h"

namespace sporeling::data {
namespace {

struct Padding {
  std::optional<Shape> shape;  ///< None for as many extents of -1 as the column has axes.
  std::optional<Tensor> value;
};

/// `Batch` has one bucket, and pads nothing.
struct Buckets {
  Names columns;
  std::vector<int32_t> sizes;
  bool drops_remainder = false;
  std::vector<int32_t> boundaries;
  std::function<int64_t(const Row&)> length_of;
  std::map<size_t, Padding> paddings;
  bool pads_to_boundary = false;

  size_t bucket_of(const Row& row) const {
    return boundaries.empty() ? 0 : std::ranges::upper_bound(boundaries, length_of(row)) - boundaries.begin();
  }

  void pad(Row& parts, const Padding& padding, size_t bucket) const {
    Shape shape = padding.shape.value_or(Shape::filled(parts[0].shape().rank(), kDynamic));
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] != kDynamic) continue;
      expect(!pads_to_boundary || bucket < boundaries.size(),
             "a row is in the last bucket, which has no boundary to pad to");
      shape[axis] = pads_to_boundary ? boundaries[bucket] - 1 : 0;
      for (const Tensor& part : parts) {
        if (!pads_to_boundary && axis < part.shape().rank()) shape[axis] = std::max(shape[axis], part.shape()[axis]);
      }
    }
    for (Tensor& part : parts) part = pad_end(part, shape, padding.value ? &*padding.value : nullptr);
  }

  Row join(const std::vector<Row>& rows, size_t bucket) const {
    Row batch(columns.size());
    Row parts(rows.size());
    for (size_t column = 0; column < batch.size(); ++column) {
      std::ranges::transform(rows, parts.begin(), [&](const Row& row) { return row[column]; });
      naming(concat("the batch of '", columns[column], "'"), [&] {
        if (const auto found = paddings.find(column); found != paddings.end()) pad(parts, found->second, bucket);
        batch[column] = stack(parts);
      });
    }
    return batch;
  }
};

Stream batches(Stream next, const std::shared_ptr<const Buckets>& buckets) {
  return [next = std::move(next), buckets,
          waiting = std::vector<std::vector<Row>>(buckets->sizes.size())]() mutable -> std::optional<Sample> {
    const auto flush = [&](size_t bucket) {
      return Sample::of(buckets->join(std::exchange(waiting[bucket], {}), bucket));
    };
    std::optional<Sample> sample;
    try {
      while ((sample = next())) {
        Row row = sample->make();
        const size_t bucket = buckets->bucket_of(row);
        waiting[bucket].push_back(std::move(row));
        if (std::ssize(waiting[bucket]) == buckets->sizes[bucket]) return flush(bucket);
      }
      for (size_t bucket = 0; bucket < waiting.size() && !buckets->drops_remainder; ++bucket) {
        if (!waiting[bucket].empty()) return flush(bucket);
      }
    } catch (const Error&) {
      return Sample::failed(std::current_exception());  // The rows that wait are kept for the next batch.
    }
    return std::nullopt;
  };
}

Node batched(Node node, const Buckets& buckets) {
  for (const int32_t size : buckets.sizes) within(size, 1, INT32_MAX, "the batch size");
  node.open = [open = node.open, shared = std::make_shared<const Buckets>(buckets)](const Pass& pass) {
    return batches(made(open(pass), *pass.run), shared);
  };
  return node;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;
using sporeling::data::dataset;

std::shared_ptr<Dataset> Dataset::Batch(int32_t batch_size, bool drop_remainder) {
  return dataset("Batch", [&] {
    Node node = batched(node_of(this), {node_of(this).columns, {batch_size}, drop_remainder});
    node.batch_size = batch_size;
    if (node.size) node.size = drop_remainder ? *node.size / batch_size : sporeling::ceil_div(*node.size, batch_size);
    return node;
  });
}

std::shared_ptr<Dataset> Dataset::BucketBatchByLength(
    const Names& column_names, const std::vector<int32_t>& bucket_boundaries,
    const std::vector<int32_t>& bucket_batch_sizes, const Function& element_length_function,
    const std::map<std::string, std::pair<std::vector<int64_t>, MSTensor>>& pad_info, bool pad_to_bucket_boundary,
    bool drop_remainder) {
  return dataset("BucketBatchByLength", [&] {
    Node node = node_of(this);
    check(element_length_function || column_names.size() == 1, "without a function there must be one column");
    check(!bucket_boundaries.empty() && bucket_boundaries[0] > 0 &&
              std::ranges::adjacent_find(bucket_boundaries, std::greater_equal()) == bucket_boundaries.end(),
          "the boundaries must be positive and must rise");
    check(bucket_batch_sizes.size() == bucket_boundaries.size() + 1,
          "there must be one batch size more than boundaries");
    Buckets buckets = {node.columns, bucket_batch_sizes, drop_remainder, bucket_boundaries};
    buckets.pads_to_boundary = pad_to_bucket_boundary;
    buckets.length_of = [element_length_function, positions = node.positions_of(column_names)](const Row& row) {
      if (element_length_function)
        return single_integer(element_length_function(give(select(row, positions))), "the length function");
      expect(!row[positions[0]].shape().empty(), "a scalar has no length");
      return row[positions[0]].shape()[0];
    };
    for (size_t column = 0; pad_info.empty() && column < node.columns.size(); ++column) buckets.paddings[column] = {};
    for (const auto& [name, info] : pad_info) {
      for (const int64_t extent : info.first) within(extent, -1, kLargest, "an extent");
      Padding& padding = buckets.paddings[node.positions_of({name})[0]];
      if (!info.first.empty()) padding.shape = sporeling::Shape(info.first);
      padding.value = take_if_given(info.second);
    }
    node.size.reset();
    return batched(node, buckets);
  });
}

}  // namespace mindspore::dataset
