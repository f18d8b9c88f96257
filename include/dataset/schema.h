#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "include/api/data_type.h"
#include "include/api/status.h"
#include "include/dataset/constants.h"

namespace mindspore {
namespace dataset {

/// The names, types and shapes of a source's columns. As JSON:
/// `{"numRows": 3, "columns": {"x": {"type": "float32", "shape": [2, -1]}}}`, or with a list of named columns.
class DATASET_API SchemaObj {
 public:
  struct Column {
    std::string name;
    DataType type;
    std::vector<int32_t> shape;  ///< One extent may be -1, for whatever the data fill.
  };

  explicit SchemaObj(std::string schema_file = "") : file_(std::move(schema_file)) {}

  /// Reads the file, if there is one.
  Status Init();

  /// A type's name is NumPy's, or "string".
  Status add_column(const std::string& name, DataType ms_type, const std::vector<int32_t>& shape = {-1});
  Status add_column(const std::string& name, const std::string& ms_type, const std::vector<int32_t>& shape = {-1});
  void set_dataset_type(const std::string& dataset_type) { dataset_type_ = dataset_type; }
  /// 0 sets no limit.
  void set_num_rows(int32_t num_rows) { num_rows_ = num_rows; }
  int32_t get_num_rows() const { return num_rows_; }
  const std::vector<Column>& columns() const { return columns_; }

  std::string to_json() const;
  std::string to_string() const { return to_json(); }
  /// A failure of these two leaves the schema as it was.
  Status FromJSONString(const std::string& json_string);
  /// Takes the value of "columns" alone.
  Status ParseColumnString(const std::string& json_string);

 private:
  std::string file_;
  std::string dataset_type_;
  int32_t num_rows_ = 0;
  std::vector<Column> columns_;
};

/// Null if the file is wrong, with the cause in `LastError`.
DATASET_API std::shared_ptr<SchemaObj> Schema(const std::string& schema_file = "");

/// A schema, the path of one, or nothing.
struct SchemaArgument {
  // NOLINTBEGIN(google-explicit-constructor)
  SchemaArgument(std::nullptr_t) {}
  SchemaArgument(std::shared_ptr<SchemaObj> schema) : object(std::move(schema)) {}
  SchemaArgument(std::string file) : path(std::move(file)) {}
  SchemaArgument(const char* file) : path(file) {}
  // NOLINTEND(google-explicit-constructor)

  std::shared_ptr<SchemaObj> object;
  std::string path;
};

enum CsvType : uint8_t { INT = 0, FLOAT, STRING };

class CsvBase {
 public:
  CsvBase() = default;
  explicit CsvBase(CsvType t) : type(t) {}
  virtual ~CsvBase() = default;

  CsvType type = INT;
};

/// The type of a column of CSV, and what an empty field stands for. `T` is int, float or std::string.
template <typename T>
class DATASET_API CsvRecord : public CsvBase {
 public:
  CsvRecord() = default;
  CsvRecord(CsvType t, T v) : CsvBase(t), value(std::move(v)) {}

  T value{};
};

}  // namespace dataset
}  // namespace mindspore
