#include "api/failure.h"
#include "api/legacy/file_tables.h"
#include "api/sources.h"
#include "formats/ms/fields.h"
#include "formats/ms/read_ms.h"
#include "formats/ms/tensors.h"
#include "include/internal/include/model.h"

namespace {

using sporeling::ms::TensorField;

struct Parts {
  std::vector<MSTensor> tensors;
  std::vector<sporeling::Tensor> constants;
  std::vector<Node> nodes;
  std::vector<OpParameter> parameters;
};

MSTensor tensor_of(const sporeling::Table& table, sporeling::Storage& storage, Parts& parts) {
  MSTensor tensor{.data_type_ = static_cast<TypeId>(table.scalar<int32_t>(TensorField::kType)),
                  .format_ = static_cast<Format>(table.scalar<int32_t>(TensorField::kFormat)),
                  .shape_ = sporeling::ms::read_integers(table, TensorField::kShape, storage)};
  if (table.bytes(TensorField::kData).empty() || tensor.data_type_ == kObjectTypeString) return tensor;
  const sporeling::Tensor& elements =
      parts.constants.emplace_back(sporeling::ms::read_tensor(table, storage).load()->tensor());
  // Clusters turn integers into floats.
  if (elements.dtype() == sporeling::DType::kF32 && tensor.data_type_ != kNumberTypeFloat)
    tensor.data_type_ = kNumberTypeFloat32;
  tensor.category_ = MSTensor::CONST;
  tensor.data_ = elements.bytes();
  return tensor;
}

Model* import(const std::shared_ptr<const sporeling::FileBytes>& file) {
  sporeling::require(sporeling::ms::is_ms(file->content()), "the file is not a .ms model");
  sporeling::api::FileTables tables(sporeling::aligned(file));
  sporeling::require_support(tables.is_v0,
                             "KernelType names the operators of the v0 schema, and the file is of a later one");
  const auto parts = std::make_shared<Parts>();
  for (const sporeling::Table& table : tables.tensors)
    parts->tensors.push_back(tensor_of(table, tables.storage, *parts));
  parts->parameters.reserve(tables.nodes.size());
  for (const sporeling::api::FileTables::Node& node : tables.nodes) {
    OpParameter& parameter = parts->parameters.emplace_back(OpParameter{.type_ = node.tag - 1, .thread_num_ = 1});
    node.name_.copy(parameter.name_, sizeof(parameter.name_) - 1);
    sporeling::require(node.role >= NodeType_MIN && node.role <= NodeType_MAX, "node '", node.name_,
                       "' is of no known kind");
    parts->nodes.push_back(
        {node.name_, static_cast<NodeType>(node.role), &parameter, node.input_indices_, node.output_indices_});
  }

  auto model = std::make_unique<Model>();
  model->name_ = tables.graph.name_;
  model->version_ = tables.graph.version_;
  model->input_indices_ = tables.graph.input_indices_;
  model->output_indices_ = tables.graph.output_indices_;
  for (MSTensor& tensor : parts->tensors) model->all_tensors_.push_back(&tensor);
  for (Node& node : parts->nodes) model->nodes_.push_back(&node);
  model->parts_ = parts;
  const auto buffer = std::make_shared<std::string>(file->content());
  model->buf = buffer->data();
  model->buffer_ = buffer;
  return model.release();
}

}  // namespace

Model* Model::Import(const char* model_buf, size_t size) {
  return sporeling::api::value_of([&] { return import(sporeling::api::Source::of_buffer(model_buf, size).file); });
}

void Model::Free() {
  buf = nullptr;
  buffer_ = nullptr;
}

int MSTensor::ElementsNum() const {
  int count = 1;
  for (const int extent : shape_) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count)) return 0;
  }
  return count;
}

size_t MSTensor::Size() const {
  const std::optional<sporeling::DType> dtype = sporeling::ms::to_dtype(data_type_);
  return dtype && data_type_ != kObjectTypeString ? ElementsNum() * size_of(*dtype) : 0;
}
