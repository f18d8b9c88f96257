// The operations that choose, order and pair samples.

#include "base/integers.h"
#include "data/pipeline/node.h"

namespace sporeling::data {
namespace {

std::vector<Node> nodes_of(const std::vector<DatasetPointer>& datasets) {
  check(!datasets.empty(), "there are no data sets");
  std::vector<Node> nodes(datasets.size());
  std::ranges::transform(datasets, nodes.begin(), [](const DatasetPointer& each) { return node_of(each.get()); });
  return nodes;
}

/// The streams that `open` gives for 0, 1 and so on. Endless, for a `count` of -1, until one of them is empty.
Stream chain(int64_t count, std::function<Stream(int64_t)> open) {
  return [count, open = std::move(open), index = int64_t{0}, current = Stream()]() mutable -> std::optional<Sample> {
    while (index != count) {
      const bool is_new = !current;
      if (is_new) current = open(index);
      if (std::optional<Sample> sample = current()) return sample;
      current = nullptr;
      ++index;
      if (is_new && count < 0) count = index;
    }
    return std::nullopt;
  };
}

Node sliced(const Node& input, int64_t skipped, int64_t taken) {
  Node node = input;
  if (input.size)
    node.size = input.repeats < 0 && taken < INT64_MAX ? taken : std::clamp<int64_t>(*input.size - skipped, 0, taken);
  node.open = [=](const Pass& pass) -> Stream {
    return [next = input.open_settled(pass), to_skip = skipped, left = taken]() mutable -> std::optional<Sample> {
      while (to_skip > 0 && next()) --to_skip;
      if (left == 0) return std::nullopt;
      --left;
      return next();
    };
  };
  return node;
}

Stream zipped(std::vector<Stream> streams) {
  return [streams = std::move(streams)]() -> std::optional<Sample> {
    std::vector<Sample> parts;
    for (const Stream& stream : streams) {
      std::optional<Sample> part = stream();
      if (!part) return std::nullopt;
      parts.push_back(std::move(*part));
    }
    const auto join = [parts] {
      Row row;
      for (const Sample& part : parts) std::ranges::copy(part.make(), std::back_inserter(row));
      return row;
    };
    const auto named = std::ranges::find_if(parts, [](const Sample& part) { return !part.origin.empty(); });
    return Sample{join, named != parts.end() ? named->origin : ""};
  };
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;
using sporeling::data::dataset;

std::shared_ptr<Dataset> Dataset::Skip(int32_t count) {
  return dataset("Skip", [&] { return sliced(node_of(this), within(count, 0, INT32_MAX, "the count"), INT64_MAX); });
}

std::shared_ptr<Dataset> Dataset::Take(int32_t count) {
  return dataset("Take", [&] {
    return sliced(node_of(this), 0, count == -1 ? INT64_MAX : within(count, 1, INT32_MAX, "the count"));
  });
}

std::shared_ptr<Dataset> Dataset::Repeat(int32_t count) {
  return dataset("Repeat", [&] {
    Node node = node_of(this);
    node.repeats = count == -1 ? -1 : within(count, 1, INT32_MAX, "the count");
    if (node.size) node.size = sporeling::checked_mul(*node.size, std::abs(count));
    node.open = [count, open = node.open](const Pass& pass) {
      return chain(count < 0 && pass.run->only_counts ? 1 : count, [=](int64_t index) {
        return open({pass.run, pass.random.branch(index), pass.number * std::abs(count) + index});
      });
    };
    return node;
  });
}

std::shared_ptr<Dataset> Dataset::Shuffle(int32_t buffer_size) {
  return dataset("Shuffle", [&] {
    Node node = node_of(this);
    const size_t capacity = within(buffer_size, 2, INT32_MAX, "the buffer size");
    node.open = [capacity, open = node.open](const Pass& pass) -> Stream {
      return [capacity, next = open(pass.branch(0)), random = pass.random.branch(1),
              buffer = std::vector<Sample>()]() mutable -> std::optional<Sample> {
        while (buffer.size() < capacity) {
          std::optional<Sample> sample = next();
          if (!sample) break;
          buffer.push_back(std::move(*sample));
        }
        if (buffer.empty()) return std::nullopt;
        std::swap(buffer[random.below(std::ssize(buffer))], buffer.back());
        Sample drawn = std::move(buffer.back());
        buffer.pop_back();
        return drawn;
      };
    };
    return node;
  });
}

std::shared_ptr<Dataset> Dataset::Concat(const std::vector<std::shared_ptr<Dataset>>& datasets) {
  return dataset("Concat", [&] {
    std::vector<Node> inputs = nodes_of(datasets);
    Node node = node_of(this);
    for (const Node& input : inputs) {
      check(input.columns == node.columns, "the data sets have different columns");
      node.size =
          node.size && input.size ? std::optional(sporeling::checked_add(*node.size, *input.size)) : std::nullopt;
      node.workers = std::max(node.workers, input.workers);
    }
    inputs.insert(inputs.begin(), node_of(this));
    node.open = [inputs](const Pass& pass) {
      return chain(std::ssize(inputs), [=](int64_t index) { return inputs[index].open(pass.branch(index)); });
    };
    return node;
  });
}

std::shared_ptr<Dataset> Dataset::Zip(const std::vector<std::shared_ptr<Dataset>>& datasets) {
  std::vector<std::shared_ptr<Dataset>> all = datasets;
  all.push_back(std::make_shared<Dataset>(node_));
  return mindspore::dataset::Zip(all);
}

std::shared_ptr<Dataset> Zip(const std::vector<std::shared_ptr<Dataset>>& datasets) {
  return dataset("Zip", [&] {
    const std::vector<Node> inputs = nodes_of(datasets);
    Node node = inputs.front();
    for (const Node& input : std::span(inputs).subspan(1)) {
      node.columns.insert(node.columns.end(), input.columns.begin(), input.columns.end());
      node.size = node.size && input.size ? std::min(node.size, input.size) : std::nullopt;
      node.workers = std::max(node.workers, input.workers);
    }
    node.open = [inputs](const Pass& pass) {
      std::vector<Stream> streams(inputs.size());
      for (size_t i = 0; i < inputs.size(); ++i) streams[i] = inputs[i].open_settled(pass.branch(i));
      return zipped(std::move(streams));
    };
    return node;
  });
}

}  // namespace mindspore::dataset
