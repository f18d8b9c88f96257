#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "include/api/graph.h"
#include "include/api/status.h"
#include "include/api/types.h"

namespace mindspore {

class CellBase;
class Context;
class Model;

/// One of the results of a cell that has been applied to others.
class InputAndOutput {
 public:
  InputAndOutput() = default;
  InputAndOutput(std::shared_ptr<CellBase> cell, std::vector<InputAndOutput> prev, int32_t index)
      : cell_(std::move(cell)), prev_(std::move(prev)), index_(index) {}

  int32_t GetIndex() const { return index_; }
  void SetIndex(int32_t index) { index_ = index; }

 private:
  std::shared_ptr<CellBase> cell_;
  std::vector<InputAndOutput> prev_;
  int32_t index_ = 0;
};

using Input = InputAndOutput;
using Output = InputAndOutput;

class MS_API CellBase {
 public:
  virtual ~CellBase() = default;

  virtual std::vector<Output> Construct(const std::vector<Input>& /*inputs*/) { return {}; }
  virtual std::shared_ptr<CellBase> Clone() const = 0;
  virtual Status Run(const std::vector<MSTensor>& /*inputs*/, std::vector<MSTensor>* /*outputs*/) { return kSuccess; }
  std::vector<Output> operator()(const std::vector<Input>& inputs) const { return Clone()->Construct(inputs); }
};

template <class T>
class MS_API Cell : public CellBase {
 public:
  std::shared_ptr<CellBase> Clone() const override { return std::make_shared<T>(static_cast<const T&>(*this)); }
};

/// A graph, as `Model::Build` takes it. It can also run by itself, through a model of its own that it builds on first
/// use.
class MS_API GraphCell final : public Cell<GraphCell> {
 public:
  GraphCell() = default;
  explicit GraphCell(const Graph& graph);
  explicit GraphCell(Graph&& graph);
  explicit GraphCell(const std::shared_ptr<Graph>& graph);

  const std::shared_ptr<Graph>& GetGraph() const { return graph_; }

  /// For its own model, which otherwise runs on the CPU with the default settings.
  void SetContext(const std::shared_ptr<Context>& context);
  /// Builds that model now. The device must be 0.
  Status Load(uint32_t device_id);
  Status Run(const std::vector<MSTensor>& inputs, std::vector<MSTensor>* outputs) override;
  std::vector<MSTensor> GetInputs();
  std::vector<MSTensor> GetOutputs();

 private:
  std::shared_ptr<Graph> graph_;
  std::shared_ptr<Context> context_;
  std::shared_ptr<Model> model_;
};

}  // namespace mindspore
