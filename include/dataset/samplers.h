#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "include/dataset/constants.h"

namespace mindspore {
namespace dataset {

class SamplerObj;

/// Chooses which rows of a source an epoch has, and their order. A `num_samples` of 0 means all that it would choose.
class DATASET_API Sampler {
 public:
  virtual ~Sampler() = default;

  /// From now on this chooses among the rows that `child`, as it is now, chooses.
  virtual void AddChild(const std::shared_ptr<Sampler>& child);

 protected:
  explicit Sampler(std::shared_ptr<const SamplerObj> sampler) : sampler_(std::move(sampler)) {}

 private:
  friend class SamplerArgument;
  std::shared_ptr<const SamplerObj> sampler_;
};

/// A sampler as a source takes it: by pointer, shared pointer or `std::ref`. The sampler may go once the source is
/// made.
class SamplerArgument {
 public:
  SamplerArgument(const Sampler* sampler) : sampler_(sampler ? sampler->sampler_ : nullptr) {}
  SamplerArgument(const Sampler& sampler) : SamplerArgument(&sampler) {}
  template <typename T>
  SamplerArgument(const std::shared_ptr<T>& sampler) : SamplerArgument(sampler.get()) {}
  template <typename T>
  SamplerArgument(std::reference_wrapper<T> sampler) : SamplerArgument(&sampler.get()) {}

  const std::shared_ptr<const SamplerObj>& get() const { return sampler_; }

 private:
  std::shared_ptr<const SamplerObj> sampler_;
};

/// Every `num_shards`-th row. The order depends on `seed` and the epoch alone, so processes agree on it. With
/// `even_dist`, the first rows are used again to make the shards equal. An `offset` is the shard that gets the first
/// row.
class DATASET_API DistributedSampler final : public Sampler {
 public:
  DistributedSampler(int64_t num_shards, int64_t shard_id, ShuffleMode shuffle_mode = ShuffleMode::kGlobal,
                     int64_t num_samples = 0, uint32_t seed = 1, int64_t offset = -1, bool even_dist = true);
  DistributedSampler(int64_t num_shards, int64_t shard_id, bool shuffle, int64_t num_samples = 0, uint32_t seed = 1,
                     int64_t offset = -1, bool even_dist = true)
      : DistributedSampler(num_shards, shard_id, shuffle ? ShuffleMode::kGlobal : ShuffleMode::kFalse, num_samples,
                           seed, offset, even_dist) {}
};

/// `num_val` rows of each class, drawn with replacement. The classes come in order, unless `shuffle`.
class DATASET_API PKSampler final : public Sampler {
 public:
  explicit PKSampler(int64_t num_val, bool shuffle = false, int64_t num_samples = 0);
};

class DATASET_API RandomSampler final : public Sampler {
 public:
  explicit RandomSampler(bool replacement = false, int64_t num_samples = 0,
                         ShuffleMode shuffle_mode = ShuffleMode::kGlobal);
};

class DATASET_API SequentialSampler final : public Sampler {
 public:
  explicit SequentialSampler(int64_t start_index = 0, int64_t num_samples = 0);
};

/// The given rows, in the given order.
class DATASET_API SubsetSampler : public Sampler {
 public:
  explicit SubsetSampler(const std::vector<int64_t>& indices, int64_t num_samples = 0);

 protected:
  SubsetSampler(const std::vector<int64_t>& indices, int64_t num_samples, bool shuffle);
};

class DATASET_API SubsetRandomSampler final : public SubsetSampler {
 public:
  explicit SubsetRandomSampler(const std::vector<int64_t>& indices, int64_t num_samples = 0)
      : SubsetSampler(indices, num_samples, true) {}
};

/// Row i is drawn in proportion to `weights[i]`; rows past the weights are never drawn.
class DATASET_API WeightedRandomSampler final : public Sampler {
 public:
  explicit WeightedRandomSampler(const std::vector<double>& weights, int64_t num_samples = 0, bool replacement = true);
};

}  // namespace dataset
}  // namespace mindspore
