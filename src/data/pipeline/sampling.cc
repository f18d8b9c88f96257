#include "data/pipeline/sampling.h"

#include <cmath>

#include "base/integers.h"

namespace sporeling::data {

using Indices = std::vector<int64_t>;
/// Chooses among `rows` of the table. How many does not depend on the draws.
using Choice = std::function<Indices(const Indices& rows, const Table& table, const Pass& pass)>;

}  // namespace sporeling::data

namespace mindspore::dataset {

class SamplerObj : public sporeling::data::Deferred<sporeling::data::Choice> {
  using Deferred::Deferred;
};

}  // namespace mindspore::dataset

namespace sporeling::data {
namespace {

using mindspore::dataset::SamplerObj;

/// `make`'s choice gives positions among the rows. At most `limit` are kept, unless that is 0.
std::shared_ptr<const SamplerObj> sampler(std::string_view name, int64_t limit, const std::function<Choice()>& make) {
  return std::make_shared<SamplerObj>(name, [&]() -> Choice {
    check(limit >= 0, "the number of samples is negative");
    return [name, limit, choose = make()](const Indices& rows, const Table& table, const Pass& pass) {
      Indices chosen = naming(name, [&] { return choose(rows, table, pass); });
      if (limit != 0 && limit < std::ssize(chosen)) chosen.resize(limit);
      for (int64_t& index : chosen) {
        check(index >= 0 && index < std::ssize(rows), name, ": the index ", index, " is out of range for ", rows.size(),
              " rows");
        index = rows[index];
      }
      return chosen;
    };
  });
}

Indices counting(int64_t first, int64_t end) {
  Indices indices(end - first);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

/// Sorts by exponential waiting times, which is the same as drawing one by one.
Indices weighted_order(const std::vector<double>& weights, Random& random) {
  std::vector<double> waits(weights.size());
  std::ranges::transform(weights, waits.begin(),
                         [&](double weight) { return weight > 0 ? std::exponential_distribution(weight)(random) : 0; });
  Indices order = counting(0, std::ssize(weights));
  std::erase_if(order, [&](int64_t i) { return weights[i] == 0; });
  std::ranges::stable_sort(order, {}, [&](int64_t i) { return waits[i]; });
  return order;
}

}  // namespace

Node sampled(const Table& table, const mindspore::dataset::SamplerArgument& sampler) {
  check(table.size > 0, "there are no rows");
  const auto shared = std::make_shared<const Table>(table);
  const auto choose = [shared, choice = non_null(sampler.get().get(), "the sampler").get()](const Pass& pass) {
    return choice(counting(0, shared->size), *shared, pass);
  };
  const auto open = [shared, choose](const Pass& pass) -> Stream {
    return [shared, order = choose(pass), run = pass.run, position = size_t{0}]() mutable {
      return position < order.size() && !run->is_stopped ? std::optional(shared->sample(order[position++]))
                                                         : std::nullopt;
    };
  };
  return {table.columns, open, std::ssize(choose({nullptr, Random(0)})), table.class_count, table.class_names};
}

}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;

void Sampler::AddChild(const std::shared_ptr<Sampler>& child) {
  sampler_ = std::make_shared<SamplerObj>("", [&]() -> Choice {
    return [own = sampler_->get(), first = non_null(child.get(), "the child sampler").sampler_->get()](
               const Indices& rows, const Table& table, const Pass& pass) {
      return own(first(rows, table, pass.branch(0)), table, pass.branch(1));
    };
  });
}

SequentialSampler::SequentialSampler(int64_t start_index, int64_t num_samples)
    : Sampler(sampler("SequentialSampler", num_samples, [&] {
        return [start_index](const Indices& rows, const Table&, const Pass&) {
          return counting(within(start_index, 0, std::max(static_cast<double>(rows.size()) - 1, 0.0), "the start"),
                          std::ssize(rows));
        };
      })) {}

RandomSampler::RandomSampler(bool replacement, int64_t num_samples, ShuffleMode shuffle_mode)
    : Sampler(sampler("RandomSampler", num_samples, [&] {
        return [=](const Indices& rows, const Table&, Pass pass) {
          const int64_t count = std::ssize(rows);
          if (!replacement || count == 0)
            return shuffle_mode == ShuffleMode::kFalse ? counting(0, count) : pass.random.permutation(count);
          Indices drawn(num_samples != 0 ? num_samples : count);
          for (int64_t& index : drawn) index = pass.random.below(count);
          return drawn;
        };
      })) {}

SubsetSampler::SubsetSampler(const std::vector<int64_t>& indices, int64_t num_samples)
    : SubsetSampler(indices, num_samples, false) {}

SubsetSampler::SubsetSampler(const std::vector<int64_t>& indices, int64_t num_samples, bool shuffle)
    : Sampler(sampler("SubsetSampler", num_samples, [&] {
        return [=](const Indices&, const Table&, Pass pass) {
          Indices order = indices;
          if (shuffle) std::shuffle(order.begin(), order.end(), pass.random);
          return order;
        };
      })) {}

WeightedRandomSampler::WeightedRandomSampler(const std::vector<double>& weights, int64_t num_samples, bool replacement)
    : Sampler(sampler("WeightedRandomSampler", num_samples, [&] {
        for (const double weight : weights)
          check(weight >= 0 && std::isfinite(weight), "a weight is negative or not finite");
        check(std::ranges::any_of(weights, [](double weight) { return weight > 0; }), "no weight is positive");
        return [=](const Indices& rows, const Table&, Pass pass) {
          check(weights.size() <= rows.size(), "there are ", weights.size(), " weights for ", rows.size(), " rows");
          if (!replacement) return weighted_order(weights, pass.random);
          std::discrete_distribution<int64_t> distribution(weights.begin(), weights.end());
          Indices drawn(num_samples != 0 ? num_samples : std::ssize(rows));
          for (int64_t& index : drawn) index = distribution(pass.random);
          return drawn;
        };
      })) {}

PKSampler::PKSampler(int64_t num_val, bool shuffle, int64_t num_samples)
    : Sampler(sampler("PKSampler", num_samples, [&] {
        within(num_val, 1, kLargest, "the number for each class");
        return [=](const Indices& rows, const Table& table, Pass pass) {
          check(table.label != nullptr, "the source has no classes");
          std::map<int64_t, Indices> by_label;
          for (int64_t i = 0; i < std::ssize(rows); ++i) by_label[table.label(rows[i])].push_back(i);
          std::vector<const Indices*> classes;
          classes.reserve(by_label.size());
          for (const auto& entry : by_label) classes.push_back(&entry.second);
          if (shuffle) std::shuffle(classes.begin(), classes.end(), pass.random);
          Indices drawn;
          for (const Indices* members : classes) {
            for (int64_t i = 0; i < num_val; ++i) drawn.push_back((*members)[pass.random.below(std::ssize(*members))]);
          }
          return drawn;
        };
      })) {}

DistributedSampler::DistributedSampler(int64_t num_shards, int64_t shard_id, ShuffleMode shuffle_mode,
                                       int64_t num_samples, uint32_t seed, int64_t offset, bool even_dist)
    : Sampler(sampler("DistributedSampler", num_samples, [&] {
        const auto shards = static_cast<double>(within(num_shards, 1, kLargest, "the number of shards"));
        const int64_t first = (within(shard_id, 0, shards - 1, "the shard") + num_shards -
                               std::max<int64_t>(within(offset, -1, shards, "the offset"), 0)) %
                              num_shards;
        return [=](const Indices& rows, const Table&, const Pass& pass) {
          const int64_t count = std::ssize(rows);
          const Indices order = shuffle_mode == ShuffleMode::kFalse
                                    ? counting(0, count)
                                    : Random(seed).branch(pass.number).permutation(count);
          const int64_t end = even_dist && offset < 0 ? sporeling::round_up(count, num_shards) : count;
          Indices shard;
          for (int64_t at = first; at < end; at += num_shards) shard.push_back(order[at % count]);
          return shard;
        };
      })) {}

}  // namespace mindspore::dataset
