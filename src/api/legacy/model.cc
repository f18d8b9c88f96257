#include "include/model.h"

#include "api/extend/extensions.h"
#include "api/failure.h"
#include "api/legacy/file_tables.h"
#include "api/sources.h"
#include "base/replace_file.h"
#include "formats/mindir/read_mindir.h"
#include "formats/ms/read_ms.h"
#include "include/schema/model_generated.h"

namespace sporeling::api {
namespace {

namespace lite = mindspore::lite;
namespace schema = mindspore::schema;

class LegacyModel final : public lite::Model {
 public:
  explicit LegacyModel(const FileBytes& given)
      : file_(std::make_shared<const FileBytes>(std::vector(given.bytes().begin(), given.bytes().end()), "")) {
    buf = const_cast<char*>(file_->content().data());
    buf_size_ = file_->bytes().size();
    if (ms::is_ms(file_->content())) {
      describe();
    } else {
      read_unless_custom(file_, {});
      if (mindir::is_mindir(file_->content())) model_type_ = lite::ModelType_MindIR;
    }
  }

  void Free() override {
    file_ = nullptr;
    buf = nullptr;
    buf_size_ = 0;
    graph_.all_tensors_.clear();
    for (FileTables::Node& node : nodes_) node.primitive_ = nullptr;
  }

  void Destroy() override {
    Free();
    graph_ = {};
    nodes_.clear();
    subgraphs_.clear();
  }

 private:
  void describe() {
    FileTables tables(file_);
    graph_ = tables.graph;
    nodes_ = std::move(tables.nodes);
    subgraphs_ = std::move(tables.subgraphs);
    require_support(buf_size_ < FLATBUFFERS_MAX_BUFFER_SIZE, "a .ms file cannot have 2 GB");
    // The generated accessors check nothing, so whatever the caller can reach through them is verified here.
    constexpr size_t kDepth = 16;
    flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(buf), buf_size_, kDepth, buf_size_);
    const schema::MetaGraph& root = *schema::GetMetaGraph(buf);
    for (size_t i = 0; i < tables.tensors.size(); ++i) {
      require(root.allTensors()->Get(i)->Verify(verifier), "tensor number ", i, " is damaged");
      graph_.all_tensors_.push_back(const_cast<schema::Tensor*>(root.allTensors()->Get(i)));
    }
    for (size_t i = 0; i < nodes_.size(); ++i) {
      graph_.all_nodes_.push_back(&nodes_[i]);
      if (tables.is_v0) continue;
      require(root.nodes()->Get(i)->Verify(verifier), "node '", nodes_[i].name_, "' is damaged");
      nodes_[i].primitive_ = root.nodes()->Get(i)->primitive();
    }
    for (lite::LiteGraph::SubGraph& subgraph : subgraphs_) graph_.sub_graphs_.push_back(&subgraph);
  }

  std::shared_ptr<const FileBytes> file_;
  std::vector<FileTables::Node> nodes_;
  std::vector<lite::LiteGraph::SubGraph> subgraphs_;
};

std::string_view content_of(const lite::Model* model) {
  return {&non_null(non_null(model, "the model").buf, "the model's buffer"), model->buf_size_};
}

}  // namespace
}  // namespace sporeling::api

namespace mindspore::lite {

using sporeling::api::content_of;
using sporeling::api::LegacyModel;
using sporeling::api::non_null;
using sporeling::api::Source;
using sporeling::api::status_of;
using sporeling::api::value_of;

Model* Model::Import(const char* model_buf, size_t size) {
  return value_of([&] { return new LegacyModel(*Source::of_buffer(model_buf, size).file); });
}

Model* Model::Import(const char* filename) {
  return value_of([&] { return new LegacyModel(sporeling::FileBytes(&non_null(filename, "the path"))); });
}

int Model::Export(Model* model, const char* filename) {
  return static_cast<int>(
      status_of([&] { sporeling::replace_file(&non_null(filename, "the path"), content_of(model)); }).StatusCode());
}

int Model::Export(Model* model, char* buf, size_t* size) {
  const Status status = status_of([&] {
    const std::string_view content = content_of(model);
    const size_t room = std::exchange(non_null(size, "the size"), content.size());
    if (buf == nullptr) return;
    if (room < content.size())
      sporeling::api::refuse(kLiteParamInvalid, "the file has ", content.size(), " bytes, and the buffer ", room);
    std::ranges::copy(content, buf);
  });
  return static_cast<int>(status.StatusCode());
}

}  // namespace mindspore::lite
