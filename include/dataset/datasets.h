#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "include/api/row_source.h"
#include "include/dataset/config.h"
#include "include/dataset/iterator.h"
#include "include/dataset/samplers.h"
#include "include/dataset/schema.h"
#include "include/dataset/text.h"
#include "include/dataset/transforms.h"

namespace mindspore {
namespace dataset {

class DatasetNode;

/// Describes a sequence of rows, each with one tensor for each named column. Nothing is read until an iterator asks.
///
/// Sources and operations never return null. What is wrong with them shows when the data set is used: an iterator is
/// null, a number -1 and a list empty, with the cause in `LastError`.
class DATASET_API Dataset : public RowSource, public std::enable_shared_from_this<Dataset> {
 public:
  using Function = std::function<MSTensorVec(MSTensorVec)>;
  using Names = std::vector<std::string>;

  explicit Dataset(std::shared_ptr<const DatasetNode> node) : node_(std::move(node)) {}

  std::shared_ptr<Iterator> CreateIterator(int32_t num_epochs = -1);
  std::shared_ptr<PullIterator> CreatePullBasedIterator();
  Reader OpenRows() override;

  /// The rows of one epoch, bad ones included. After `Filter` or `BucketBatchByLength` it reads them all. An endless
  /// `Repeat` counts once.
  int64_t GetDatasetSize(bool estimate = false);
  /// These two read the first row.
  std::vector<DataType> GetOutputTypes();
  std::vector<std::vector<int64_t>> GetOutputShapes();
  int64_t GetBatchSize();
  int64_t GetRepeatCount();
  /// -1 if the source has no classes.
  int64_t GetNumClasses();
  Names GetColumnNames();
  std::vector<std::pair<std::string, std::vector<int32_t>>> GetClassIndexing();

  /// For this step and those before it; the most that any step asks for holds. Null if it is not 1 to 1024.
  std::shared_ptr<Dataset> SetNumWorkers(int32_t num_workers);

  /// Stacks rows, whose shapes must agree, along a new first axis.
  std::shared_ptr<Dataset> Batch(int32_t batch_size, bool drop_remainder = false);

  /// Batches rows of like length. Bucket i has the lengths below `bucket_boundaries[i]`, and a last one the rest. The
  /// length is what the function gives for the columns, or else the first extent of the one column.
  ///
  /// `pad_info` gives columns a shape and a value to pad with, and if it is empty every column is padded with zeros. An
  /// extent of -1 is the batch's largest, or with `pad_to_bucket_boundary` the bucket's.
  std::shared_ptr<Dataset> BucketBatchByLength(
      const Names& column_names, const std::vector<int32_t>& bucket_boundaries,
      const std::vector<int32_t>& bucket_batch_sizes, const Function& element_length_function = nullptr,
      const std::map<std::string, std::pair<std::vector<int64_t>, MSTensor>>& pad_info = {},
      bool pad_to_bucket_boundary = false, bool drop_remainder = false);

  /// Numbers the strings of `columns`, or of all, by falling frequency and then in order. These two read every row, and
  /// give null on failure.
  std::shared_ptr<Vocab> BuildVocab(const Names& columns = {},
                                    const std::pair<int64_t, int64_t>& freq_range = {0, kDeMaxFreq},
                                    int64_t top_k = kDeMaxTopk, const Names& special_tokens = {},
                                    bool special_first = true);
  std::shared_ptr<SentencePieceVocab> BuildSentencePieceVocab(
      const Names& col_names, int32_t vocab_size, float character_coverage, SentencePieceModel model_type,
      const std::unordered_map<std::string, std::string>& params);

  /// These rows, and then those of the others, which have the same columns.
  std::shared_ptr<Dataset> Concat(const std::vector<std::shared_ptr<Dataset>>& datasets);

  /// Keeps the rows for which `predicate` gives a true scalar. It sees `input_columns`, or all, one row at a time.
  std::shared_ptr<Dataset> Filter(const Function& predicate, const Names& input_columns = {});

  /// Transforms `input_columns`, or the first column. As many outputs take the inputs' places; otherwise they come
  /// first.
  std::shared_ptr<Dataset> Map(const std::vector<TensorTransform*>& operations, const Names& input_columns = {},
                               const Names& output_columns = {}, std::nullptr_t /*cache*/ = nullptr) {
    return MapOperations(detail::Parsed::Of(operations), input_columns, output_columns);
  }
  std::shared_ptr<Dataset> Map(const std::vector<std::shared_ptr<TensorTransform>>& operations,
                               const Names& input_columns = {}, const Names& output_columns = {},
                               std::nullptr_t /*cache*/ = nullptr) {
    return MapOperations(detail::Parsed::Of(operations), input_columns, output_columns);
  }
  std::shared_ptr<Dataset> Map(const std::vector<std::reference_wrapper<TensorTransform>>& operations,
                               const Names& input_columns = {}, const Names& output_columns = {},
                               std::nullptr_t /*cache*/ = nullptr) {
    return MapOperations(detail::Parsed::Of(operations), input_columns, output_columns);
  }

  std::shared_ptr<Dataset> Project(const Names& columns);
  std::shared_ptr<Dataset> Rename(const Names& input_columns, const Names& output_columns);
  /// Each repetition draws anew. -1 is endless.
  std::shared_ptr<Dataset> Repeat(int32_t count = -1);
  /// Draws each row from among the next `buffer_size`.
  std::shared_ptr<Dataset> Shuffle(int32_t buffer_size);
  std::shared_ptr<Dataset> Skip(int32_t count);
  /// -1 is all.
  std::shared_ptr<Dataset> Take(int32_t count = -1);
  /// The others' columns, and then these. It ends with the shortest.
  std::shared_ptr<Dataset> Zip(const std::vector<std::shared_ptr<Dataset>>& datasets);

  const std::shared_ptr<const DatasetNode>& IRNode() const { return node_; }

 private:
  std::shared_ptr<Dataset> MapOperations(const std::vector<std::shared_ptr<TensorOperation>>& operations,
                                         const Names& input_columns, const Names& output_columns);

  std::shared_ptr<const DatasetNode> node_;
};

DATASET_API std::shared_ptr<Dataset> Zip(const std::vector<std::shared_ptr<Dataset>>& datasets);

// MindSpore has a class for each operation and source.
using AlbumDataset = Dataset;
using BatchDataset = Dataset;
using BucketBatchByLengthDataset = Dataset;
using Cifar100Dataset = Dataset;
using Cifar10Dataset = Dataset;
using CocoDataset = Dataset;
using ConcatDataset = Dataset;
using CSVDataset = Dataset;
using EMnistDataset = Dataset;
using FashionMnistDataset = Dataset;
using FilterDataset = Dataset;
using ImageFolderDataset = Dataset;
using KMnistDataset = Dataset;
using ManifestDataset = Dataset;
using MapDataset = Dataset;
using MnistDataset = Dataset;
using ProjectDataset = Dataset;
using RandomDataDataset = Dataset;
using RenameDataset = Dataset;
using RepeatDataset = Dataset;
using ShuffleDataset = Dataset;
using SkipDataset = Dataset;
using SpeechCommandsDataset = Dataset;
using TakeDataset = Dataset;
using TextFileDataset = Dataset;
using TFRecordDataset = Dataset;
using VOCDataset = Dataset;
using ZipDataset = Dataset;

// Sources. A `usage` is "train", "test" or "all". There is no cache server, so a cache is always null.

/// "image" (uint8 [28, 28, 1]) and "label" (uint32), from the unpacked IDX files.
DATASET_API std::shared_ptr<Dataset> Mnist(const std::string& dataset_dir, const std::string& usage = "all",
                                           const SamplerArgument& sampler = RandomSampler(),
                                           std::nullptr_t cache = nullptr);
DATASET_API std::shared_ptr<Dataset> FashionMnist(const std::string& dataset_dir, const std::string& usage = "all",
                                                  const SamplerArgument& sampler = RandomSampler(),
                                                  std::nullptr_t cache = nullptr);
DATASET_API std::shared_ptr<Dataset> KMnist(const std::string& dataset_dir, const std::string& usage = "all",
                                            const SamplerArgument& sampler = RandomSampler(),
                                            std::nullptr_t cache = nullptr);
/// `name` is "byclass", "bymerge", "balanced", "letters", "digits" or "mnist".
DATASET_API std::shared_ptr<Dataset> EMnist(const std::string& dataset_dir, const std::string& name,
                                            const std::string& usage = "all",
                                            const SamplerArgument& sampler = RandomSampler(),
                                            std::nullptr_t cache = nullptr);

/// "image" (uint8 [32, 32, 3]) and "label" (uint32), from the binary version.
DATASET_API std::shared_ptr<Dataset> Cifar10(const std::string& dataset_dir, const std::string& usage = "all",
                                             const SamplerArgument& sampler = RandomSampler(),
                                             std::nullptr_t cache = nullptr);
/// "image", "coarse_label" and "fine_label".
DATASET_API std::shared_ptr<Dataset> Cifar100(const std::string& dataset_dir, const std::string& usage = "all",
                                              const SamplerArgument& sampler = RandomSampler(),
                                              std::nullptr_t cache = nullptr);

/// "image" (the file's bytes, unless `decode`) and "label" (int32). Each subfolder is a class, numbered in the order of
/// the names' bytes; `class_indexing` chooses and numbers them otherwise. Files with one of `extensions`, in either
/// case, are images: .jpg, .jpeg and .png by default. Names that start with a dot are passed over.
DATASET_API std::shared_ptr<Dataset> ImageFolder(const std::string& dataset_dir, bool decode = false,
                                                 const SamplerArgument& sampler = RandomSampler(),
                                                 const std::set<std::string>& extensions = {},
                                                 const std::map<std::string, int32_t>& class_indexing = {},
                                                 std::nullptr_t cache = nullptr);

/// A row for each .json file, with the schema's columns. "image" holds a path, "id" is the file's name, and a column
/// that a file lacks is empty.
DATASET_API std::shared_ptr<Dataset> Album(const std::string& dataset_dir, const std::string& data_schema,
                                           const std::vector<std::string>& column_names = {}, bool decode = false,
                                           const SamplerArgument& sampler = RandomSampler(),
                                           std::nullptr_t cache = nullptr);

/// "image" and "label" (int32, a list if there are several), from lines such as
/// `{"source": "a.jpg", "usage": "train", "annotation": [{"name": "cat"}]}`.
DATASET_API std::shared_ptr<Dataset> Manifest(const std::string& dataset_file, const std::string& usage = "train",
                                              const SamplerArgument& sampler = RandomSampler(),
                                              const std::map<std::string, int32_t>& class_indexing = {},
                                              bool decode = false, std::nullptr_t cache = nullptr);

/// A row for each annotated image. After "image" come the task's columns, with a row for each object:
///
/// | `task` | Columns |
/// |---|---|
/// | "Detection" | "bbox", "category_id", "iscrowd" |
/// | "Panoptic" | Those, and "area" |
/// | "Stuff" | "segmentation", padded with -1, and "iscrowd" |
/// | "Keypoint" | "keypoints", "num_keypoints" |
/// | "Captioning" | "captions" |
///
/// `extra_metadata` adds "_meta-filename".
DATASET_API std::shared_ptr<Dataset> Coco(const std::string& dataset_dir, const std::string& annotation_file,
                                          const std::string& task = "Detection", bool decode = false,
                                          const SamplerArgument& sampler = RandomSampler(),
                                          std::nullptr_t cache = nullptr, bool extra_metadata = false);

/// "image" and "target" for "Segmentation". For "Detection": "image", "bbox" (x, y, width, height), "label",
/// "difficult" and "truncate". `usage` names a list in ImageSets.
DATASET_API std::shared_ptr<Dataset> VOC(const std::string& dataset_dir, const std::string& task = "Segmentation",
                                         const std::string& usage = "train",
                                         const std::map<std::string, int32_t>& class_indexing = {}, bool decode = false,
                                         const SamplerArgument& sampler = RandomSampler(),
                                         std::nullptr_t cache = nullptr, bool extra_metadata = false);

/// "waveform", "sample_rate", "label", "speaker_id" and "utterance_number". `usage` may also be "valid".
DATASET_API std::shared_ptr<Dataset> SpeechCommands(const std::string& dataset_dir, const std::string& usage = "all",
                                                    const SamplerArgument& sampler = RandomSampler(),
                                                    std::nullptr_t cache = nullptr);

// The next three take their files in the order of the names, and a shard has every `num_shards`-th file. A
// `num_samples` of 0 is all.

/// "text", with each line that is not blank.
DATASET_API std::shared_ptr<Dataset> TextFile(const std::vector<std::string>& dataset_files, int64_t num_samples = 0,
                                              ShuffleMode shuffle = ShuffleMode::kGlobal, int32_t num_shards = 1,
                                              int32_t shard_id = 0, std::nullptr_t cache = nullptr);

/// Without `column_names`, each file's first row has them. Without `column_defaults`, every column is of strings. Rows
/// of empty fields, and spaces round an unquoted field, are dropped.
DATASET_API std::shared_ptr<Dataset> CSV(const std::vector<std::string>& dataset_files, char field_delim = ',',
                                         const std::vector<std::shared_ptr<CsvBase>>& column_defaults = {},
                                         const std::vector<std::string>& column_names = {}, int64_t num_samples = 0,
                                         ShuffleMode shuffle = ShuffleMode::kGlobal, int32_t num_shards = 1,
                                         int32_t shard_id = 0, std::nullptr_t cache = nullptr);

/// Files of TensorFlow's `Example`. Without a schema, the first row's features are the columns, in the order of their
/// names: uint8, float32 or int64 lists. `compression_type` is "GZIP", "ZLIB" or empty.
DATASET_API std::shared_ptr<Dataset> TFRecord(const std::vector<std::string>& dataset_files,
                                              const SchemaArgument& schema = nullptr,
                                              const std::vector<std::string>& columns_list = {},
                                              int64_t num_samples = 0, ShuffleMode shuffle = ShuffleMode::kGlobal,
                                              int32_t num_shards = 1, int32_t shard_id = 0,
                                              bool shard_equal_rows = false, std::nullptr_t cache = nullptr,
                                              const std::string& compression_type = "");

/// Any integers, and floats from 0 to 1. Whatever is not given is drawn too: the columns, or the number of rows.
DATASET_API std::shared_ptr<Dataset> RandomData(int32_t total_rows = 0, const SchemaArgument& schema = nullptr,
                                                const std::vector<std::string>& columns_list = {},
                                                std::nullptr_t cache = nullptr);

/// Calls `read_row` with the number of each row that is wanted. Several workers may call it at once.
DATASET_API std::shared_ptr<Dataset> Generator(int64_t num_rows, const std::vector<std::string>& column_names,
                                               const std::function<Status(int64_t index, MSTensorVec* row)>& read_row,
                                               const SamplerArgument& sampler = SequentialSampler());

}  // namespace dataset
}  // namespace mindspore
