#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "include/lite_utils.h"

namespace mindspore {

namespace schema {
struct Tensor;
}

namespace lite {

enum LiteModelType { ModelType_MSLite, ModelType_MindIR };

/// What a `.ms` file says of itself, for reading. It is empty for any other format.
struct LiteGraph {
  struct Node {
    std::string name_;
    std::string op_type_;
    const void* primitive_ = nullptr;  ///< A `schema::Primitive`, or null in a file of the v0 schema.
    std::vector<uint32_t> input_indices_;
    std::vector<uint32_t> output_indices_;
    int quant_type_ = 0;
    int device_type_ = -1;
  };
  struct SubGraph {
    std::string name_;
    std::vector<uint32_t> input_indices_;
    std::vector<uint32_t> output_indices_;
    std::vector<uint32_t> node_indices_;
    std::vector<uint32_t> tensor_indices_;
  };

  std::string name_;
  std::string version_;
  std::vector<uint32_t> input_indices_;
  std::vector<uint32_t> output_indices_;
  std::vector<schema::Tensor*> all_tensors_;
  std::vector<Node*> all_nodes_;
  std::vector<SubGraph*> sub_graphs_;
};

/// A model's file, in any format. A session that has compiled it no longer needs it.
struct MS_API Model {
  /// Both copy the file, and give null if it is no model. The result is the caller's to `delete`.
  static Model* Import(const char* model_buf, size_t size);
  static Model* Import(const char* filename);

  /// Both write the file back as it was. `*size` is the room in `buf` and then the file's length, which a null `buf`
  /// asks for.
  static int Export(Model* model, const char* filename);
  static int Export(Model* model, char* buf, size_t* size);

  virtual ~Model() = default;
  /// Releases the buffer, with the tensors and primitives that lie in it.
  virtual void Free() = 0;
  /// Also releases the nodes and subgraphs.
  virtual void Destroy() = 0;

  LiteGraph graph_;
  char* buf = nullptr;
  size_t buf_size_ = 0;
  LiteModelType model_type_ = ModelType_MSLite;
};

}  // namespace lite
}  // namespace mindspore
