#include "data/sources/schema.h"

#include "api/data_types.h"
#include "data/core/boundary.h"
#include "data/sources/json.h"

namespace sporeling::data {
namespace {

using mindspore::DataType;

DataType type_named(const std::string& name) {
  if (name == "string") return DataType::kObjectTypeString;
  using enum DType;
  for (const DType dtype : {kBool, kI8, kI16, kI32, kI64, kU8, kU16, kU32, kU64, kF16, kF32, kF64}) {
    if (concat(dtype) == name) return api::to_data_type(dtype);
  }
  fail(Fault::kInvalidArgument, "there is no type '", name, "'");
}

void must(const mindspore::Status& status) { check(status.IsOk(), status.GetErrDescription()); }

}  // namespace

Tensor Column::fitted(const Tensor& values) const {
  Shape shape = type.shape;
  std::ranges::replace(shape, kDynamic, 1);
  if (int64_t* open = shape.begin() + (std::ranges::find(type.shape, kDynamic) - type.shape.begin());
      open != shape.end())
    *open = values.count() / std::max<int64_t>(element_count(shape), 1);
  const bool is_text = type.dtype == DType::kString;
  expect(element_count(shape) == values.count() && is_text == (values.dtype() == DType::kString), "the column '", name,
         "' must be ", type, ", but is ", values.type());
  return (is_text ? values : cast(values, type.dtype)).reshaped(shape);
}

Names Layout::names() const {
  Names all(columns.size());
  std::ranges::transform(columns, all.begin(), &Column::name);
  return all;
}

void Layout::choose(const Names& wanted) {
  if (wanted.empty()) return;
  std::vector<Column> chosen;
  for (const size_t position : Node{names()}.positions_of(wanted)) chosen.push_back(columns[position]);
  columns = chosen;
}

Layout layout_of(const mindspore::dataset::SchemaArgument& schema) {
  mindspore::dataset::SchemaObj read(schema.path);
  must(read.Init());
  const auto& object = schema.object ? *schema.object : read;
  Layout layout = {{}, within(object.get_num_rows(), 0, INT32_MAX, "the schema's number of rows")};
  for (const auto& column : object.columns())
    layout.columns.push_back(
        {column.name, {dtype_of(column.type), Shape(std::vector<int64_t>(column.shape.begin(), column.shape.end()))}});
  return layout;
}

}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;

Status SchemaObj::Init() {
  return status_of([&] {
    if (file_.empty()) return;
    const std::string text = read_utf8(file_);
    naming(file_, [&] { must(FromJSONString(text)); });
  });
}

Status SchemaObj::add_column(const std::string& name, DataType ms_type, const std::vector<int32_t>& shape) {
  return status_of([&] {
    dtype_of(ms_type);
    check(!name.empty() && std::ranges::count(columns_, name, &Column::name) == 0, "the column's name '", name,
          "' is empty or taken");
    check(std::ranges::count(shape, -1) <= 1 && std::ranges::all_of(shape, [](int32_t extent) { return extent >= -1; }),
          "the shape of '", name, "' may have one extent of -1, and no other negative one");
    columns_.push_back({name, ms_type, shape});
  });
}

Status SchemaObj::add_column(const std::string& name, const std::string& ms_type, const std::vector<int32_t>& shape) {
  return status_of([&] { must(add_column(name, type_named(ms_type), shape)); });
}

std::string SchemaObj::to_json() const {
  Json json = {{"columns", Json::array()}};
  for (const Column& column : columns_) {
    json["columns"].push_back({{"name", column.name},
                               {"type", sporeling::concat(dtype_of(column.type))},
                               {"shape", column.shape},
                               {"rank", column.shape.size()}});
  }
  if (!dataset_type_.empty()) json["datasetType"] = dataset_type_;
  if (num_rows_ > 0) json["numRows"] = num_rows_;
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

Status SchemaObj::FromJSONString(const std::string& json_string) {
  return status_of([&] {
    reading_json({}, [&] {
      const Json json = Json::parse(json_string);
      SchemaObj parsed(file_);
      parsed.dataset_type_ = json.value("datasetType", "");
      parsed.num_rows_ = json.value("numRows", 0);
      for (const auto& [key, column] : json.at("columns").items()) {
        const std::vector<int32_t> unshaped(column.value("rank", 1) == 0 ? 0 : 1, -1);
        must(parsed.add_column(column.value("name", key), column.at("type").get<std::string>(),
                               column.value("shape", unshaped)));
      }
      *this = parsed;
    });
  });
}

Status SchemaObj::ParseColumnString(const std::string& json_string) {
  SchemaObj parsed;
  Status status = parsed.FromJSONString(R"({"columns": )" + json_string + "}");
  if (status) columns_ = parsed.columns_;
  return status;
}

std::shared_ptr<SchemaObj> Schema(const std::string& schema_file) {
  const auto schema = std::make_shared<SchemaObj>(schema_file);
  return schema->Init() ? schema : nullptr;
}

}  // namespace mindspore::dataset
