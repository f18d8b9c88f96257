#include "include/api/graph.h"

#include <utility>

#include "api/failure.h"
#include "api/sources.h"
#include "include/api/cell.h"
#include "include/api/model.h"

namespace mindspore {

Graph::Graph() = default;
Graph::Graph(std::nullptr_t) {}
Graph::Graph(const std::shared_ptr<GraphData>& graph_data) : graph_data_(graph_data) {}
Graph::Graph(std::shared_ptr<GraphData>&& graph_data) : graph_data_(std::move(graph_data)) {}
Graph::~Graph() = default;

enum ModelType Graph::ModelType() const { return graph_data_ ? graph_data_->type : kUnknownType; }
bool Graph::operator==(std::nullptr_t) const { return graph_data_ == nullptr; }
bool Graph::operator!=(std::nullptr_t) const { return graph_data_ != nullptr; }

GraphCell::GraphCell(const Graph& graph) : graph_(std::make_shared<Graph>(graph)) {}
GraphCell::GraphCell(Graph&& graph) : graph_(std::make_shared<Graph>(graph)) {}
GraphCell::GraphCell(const std::shared_ptr<Graph>& graph) : graph_(graph) {}

void GraphCell::SetContext(const std::shared_ptr<Context>& context) {
  context_ = context;
  model_ = nullptr;
}

Status GraphCell::Load(uint32_t device_id) {
  Status built;
  const Status checked = sporeling::api::status_of([&] {
    if (device_id != 0) sporeling::api::refuse(kLiteParamInvalid, "there is no device ", device_id);
    if (model_) return;
    if (!context_)
      (context_ = std::make_shared<Context>())->MutableDeviceInfo().push_back(std::make_shared<CPUDeviceInfo>());
    const auto model = std::make_shared<Model>();
    built = model->Build(*this, context_);
    if (built) model_ = model;
  });
  return checked ? built : checked;
}

Status GraphCell::Run(const std::vector<MSTensor>& inputs, std::vector<MSTensor>* outputs) {
  const Status loaded = Load(0);
  return loaded ? model_->Predict(inputs, outputs) : loaded;
}

std::vector<MSTensor> GraphCell::GetInputs() { return Load(0) ? model_->GetInputs() : std::vector<MSTensor>(); }
std::vector<MSTensor> GraphCell::GetOutputs() { return Load(0) ? model_->GetOutputs() : std::vector<MSTensor>(); }

}  // namespace mindspore
