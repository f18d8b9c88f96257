#pragma once

#include <gmock/gmock.h>

#include "api/models.h"
#include "include/c_api/ms/abstract.h"
#include "include/c_api/ms/attribute.h"
#include "include/c_api/ms/graph.h"
#include "include/sporeling/last_error.h"

namespace sporeling::test {

using testing::ElementsAre;
using testing::HasSubstr;

/// A manager, with one graph.
class GraphApi : public testing::Test {
 protected:
  using Handles = std::vector<Handle>;
  using Attributes = std::map<std::string, ValueHandle>;

  ~GraphApi() override { MSResourceManagerDestroy(m); }

  TensorHandle tensor(const Extents& shape, Floats values) {
    return MSNewTensor(m, values.data(), MS_FLOAT32, shape.data(), shape.size(), 4 * values.size());
  }
  NodeHandle constant(const Extents& shape, const Floats& values) {
    return MSNewConstantFromTensor(m, tensor(shape, values));
  }
  NodeHandle number(float value) { return MSNewConstantScalarFloat32(m, value); }
  NodeHandle input(const Extents& shape, GraphHandle graph = nullptr) {
    return MSNewPlaceholder(m, graph != nullptr ? graph : g, MS_FLOAT32, shape.data(), shape.size());
  }
  ValueHandle integers(Extents values) { return MSNewValueArray(m, values.data(), values.size(), MS_INT64); }

  NodeHandle op_in(GraphHandle graph, const char* type, const Handles& inputs, const Attributes& attributes = {}) {
    std::vector<const char*> names;
    Handles values;
    for (const auto& [name, value] : attributes) names.push_back(name.c_str()), values.push_back(value);
    return MSNewOp(m, graph, type, inputs.data(), inputs.size(), names.data(), values.data(), values.size());
  }
  NodeHandle op(const char* type, const Handles& inputs, const Attributes& attributes = {}) {
    return op_in(g, type, inputs, attributes);
  }

  /// A new graph, whose outputs `make` gives.
  GraphHandle graph_of(const std::function<Handles(GraphHandle)>& make) {
    GraphHandle graph = MSFuncGraphCreate(m);
    const Handles outputs = make(graph);
    EXPECT_EQ(outputs.size() == 1 ? MSFuncGraphSetOutput(m, graph, outputs[0], false)
                                  : MSFuncGraphSetOutputs(m, graph, outputs.data(), outputs.size(), false),
              RET_OK)
        << SporelingLastError();
    return graph;
  }

  template <typename T = float>
  std::vector<T> values(ConstTensorHandle handle) {
    const auto* first = static_cast<const T*>(MSTensorGetData(m, handle));
    return {first, first + MSTensorGetDataSize(m, handle, &status) / sizeof(T)};
  }

  Extents shape_of(ConstNodeHandle node, size_t index = 0) {
    Extents shape(MSOpGetOutputDimension(m, node, index, &status));
    EXPECT_EQ(MSOpGetOutputShape(m, node, shape.data(), shape.size(), index), RET_OK) << SporelingLastError();
    return shape;
  }

  /// Null handles if it fails.
  Handles run(GraphHandle graph, const Handles& inputs, size_t count = 1) {
    Handles outputs(count);
    status = MSFuncGraphRun(m, graph, inputs.data(), inputs.size(), outputs.data(), count);
    return outputs;
  }

  /// Makes the node the graph's output, and runs that.
  TensorHandle result(NodeHandle node, const Handles& inputs) {
    EXPECT_EQ(MSFuncGraphSetOutput(m, g, node, false), RET_OK) << SporelingLastError();
    TensorHandle output = run(g, inputs)[0];
    EXPECT_EQ(status, RET_OK) << SporelingLastError();
    return output;
  }

  ResMgrHandle m = MSResourceManagerCreate();
  GraphHandle g = MSFuncGraphCreate(m);
  STATUS status = RET_OK;
};

}  // namespace sporeling::test
