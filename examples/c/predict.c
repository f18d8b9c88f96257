/* Runs a model once and prints the start of each output. Usage: predict MODEL
 *
 * Dynamic extents become 1. Float inputs are filled with ones, and others with zeros. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "include/c_api/model_c.h"
#include "include/sporeling/last_error.h"

enum { kValuesShown = 8 };

static bool is_float(MSTensorHandle tensor) { return MSTensorGetDataType(tensor) == kMSDataTypeNumberTypeFloat32; }

static void print(MSTensorHandle tensor) {
  size_t rank = 0;
  const int64_t* shape = MSTensorGetShape(tensor, &rank);
  printf("%s [", MSTensorGetName(tensor));
  for (size_t axis = 0; axis < rank; ++axis) printf(" %" PRId64, shape[axis]);
  printf(" ]");
  if (is_float(tensor)) {
    const float* values = MSTensorGetData(tensor);
    for (int64_t i = 0; i < MSTensorGetElementNum(tensor) && i < kValuesShown; ++i) printf(" %g", values[i]);
  }
  printf("\n");
}

static bool resize(MSModelHandle model, MSTensorHandleArray inputs) {
  MSShapeInfo* shapes = calloc(inputs.handle_num, sizeof *shapes);
  for (size_t i = 0; shapes != NULL && i < inputs.handle_num; ++i) {
    const int64_t* shape = MSTensorGetShape(inputs.handle_list[i], &shapes[i].shape_num);
    for (size_t axis = 0; axis < shapes[i].shape_num; ++axis) shapes[i].shape[axis] = shape[axis] < 0 ? 1 : shape[axis];
  }
  const MSStatus status = MSModelResize(model, inputs, shapes, inputs.handle_num);
  free(shapes);
  return status == kMSStatusSuccess;
}

static bool fill(MSTensorHandle input) {
  void* data = MSTensorGetMutableData(input);
  if (data != NULL && is_float(input)) {
    for (int64_t i = 0; i < MSTensorGetElementNum(input); ++i) ((float*)data)[i] = 1;
  }
  return data != NULL;
}

static bool predict(MSModelHandle model, const char* path) {
  /* The context takes the device, and the model takes the context. */
  MSContextHandle context = MSContextCreate();
  MSContextAddDeviceInfo(context, MSDeviceInfoCreate(kMSDeviceTypeCPU));
  if (MSModelBuildFromFile(model, path, kMSModelTypeMindIR, context) != kMSStatusSuccess) return false;

  const MSTensorHandleArray inputs = MSModelGetInputs(model);
  if (!resize(model, inputs)) return false;
  for (size_t i = 0; i < inputs.handle_num; ++i) {
    if (!fill(inputs.handle_list[i])) return false;
  }

  MSTensorHandleArray outputs;
  if (MSModelPredict(model, inputs, &outputs, NULL, NULL) != kMSStatusSuccess) return false;
  for (size_t i = 0; i < outputs.handle_num; ++i) print(outputs.handle_list[i]);
  return true;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: predict MODEL\n");
    return 2;
  }
  MSModelHandle model = MSModelCreate();
  const bool succeeded = predict(model, argv[1]);
  if (!succeeded) fprintf(stderr, "%s\n", SporelingLastError());
  MSModelDestroy(&model);
  return succeeded ? 0 : 1;
}
