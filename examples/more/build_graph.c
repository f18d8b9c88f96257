/* Builds y = relu(x w) from C, and runs it. A failure gives a null handle, which each later call refuses in turn. */

#include <stdio.h>

#include "include/c_api/ms/graph.h"
#include "include/sporeling/last_error.h"

int main(void) {
  float weights[] = {1, -1, 2, 0, 0, -3};
  float row[] = {1, 2, 3};
  const int64_t weights_shape[] = {3, 2};
  const int64_t row_shape[] = {1, 3};

  ResMgrHandle manager = MSResourceManagerCreate();
  GraphHandle graph = MSFuncGraphCreate(manager);
  NodeHandle factors[] = {MSNewPlaceholder(manager, graph, MS_FLOAT32, row_shape, 2),
                          MSNewConstantArray(manager, weights, MS_FLOAT32, weights_shape, 2, sizeof weights)};
  NodeHandle product = MSNewOp(manager, graph, "MatMul", factors, 2, NULL, NULL, 0);
  MSFuncGraphSetOutput(manager, graph, MSNewOp(manager, graph, "ReLU", &product, 1, NULL, NULL, 0), false);

  TensorHandle x = MSNewTensor(manager, row, MS_FLOAT32, row_shape, 2, sizeof row);
  TensorHandle y = NULL;
  const STATUS status = MSFuncGraphRun(manager, graph, &x, 1, &y, 1);
  if (status == RET_OK) {
    const float* values = MSTensorGetData(manager, y);
    printf("%g %g\n", values[0], values[1]);
  } else {
    fprintf(stderr, "%s\n", SporelingLastError());
  }
  MSResourceManagerDestroy(manager);
  return status == RET_OK ? 0 : 1;
}
