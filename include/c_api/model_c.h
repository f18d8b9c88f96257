#pragma once

/* The C form of include/api/model.h, which explains what each call does. After a failure, SporelingLastError in
 * include/sporeling/last_error.h names the cause. */

#include "include/c_api/context_c.h"
#include "include/c_api/status_c.h"
#include "include/c_api/tensor_c.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MS_MAX_SHAPE_NUM 32

typedef void* MSModelHandle;
typedef void* MSTrainCfgHandle;

typedef struct MSTensorHandleArray {
  size_t handle_num;
  MSTensorHandle* handle_list;
} MSTensorHandleArray;

typedef struct MSShapeInfo {
  size_t shape_num;
  int64_t shape[MS_MAX_SHAPE_NUM];
} MSShapeInfo;

typedef struct MSCallBackParamC {
  char* node_name;
  char* node_type;
} MSCallBackParamC;

/** Its arguments last only for the call. The run goes on whatever it returns. */
typedef bool (*MSKernelCallBackC)(MSTensorHandleArray inputs, MSTensorHandleArray outputs, MSCallBackParamC node);

MS_API MSModelHandle MSModelCreate(void);
/** Destroys the model, with its tensors and the context that it took, and sets the handle to null. */
MS_API void MSModelDestroy(MSModelHandle* model);

/** Unless an argument is null, the model takes the context, even if building then fails. While the model lives, others
 * may take that context too. */
MS_API MSStatus MSModelBuild(MSModelHandle model, const void* model_data, size_t data_size, MSModelType model_type,
                             MSContextHandle model_context);
MS_API MSStatus MSModelBuildFromFile(MSModelHandle model, const char* model_path, MSModelType model_type,
                                     MSContextHandle model_context);

MS_API MSStatus MSModelResize(MSModelHandle model, MSTensorHandleArray inputs, MSShapeInfo* shape_infos,
                              size_t shape_info_num);
/** The bytes of memory that a run needs at the present sizes, beyond the weights, the inputs and the outputs. 0 unless
 * the model is built and has sizes. */
MS_API size_t MSModelCalcWorkspaceSize(MSModelHandle model);
/** Has a built model run in this memory, which may have any alignment and content, and is not used between runs. It
 * stays the caller's, and null takes it back. `MSModelPredict` then allocates nothing, or gives
 * `kMSStatusLiteParamInvalid` if the memory is smaller than `MSModelCalcWorkspaceSize`, which a resize may change. A
 * run with callbacks, or whose shapes depend on data, allocates whatever more it needs. */
MS_API void MSModelSetWorkspace(MSModelHandle model, void* workspace, size_t workspace_size);

/** Sets `*outputs`, which need not be initialised, to what `MSModelGetOutputs` gives. The callbacks may be null. */
MS_API MSStatus MSModelPredict(MSModelHandle model, MSTensorHandleArray inputs, MSTensorHandleArray* outputs,
                               MSKernelCallBackC before, MSKernelCallBackC after);

/** The arrays and their handles belong to the model, and stay the same for as long as it lives. Train mode has outputs
 * of its own. */
MS_API MSTensorHandleArray MSModelGetInputs(MSModelHandle model);
MS_API MSTensorHandleArray MSModelGetOutputs(MSModelHandle model);
/** Null if the file has no such name. */
MS_API MSTensorHandle MSModelGetInputByTensorName(MSModelHandle model, const char* tensor_name);
MS_API MSTensorHandle MSModelGetOutputByTensorName(MSModelHandle model, const char* tensor_name);

/* Training. */

MS_API MSTrainCfgHandle MSTrainCfgCreate(void);
/** Sets the handle to null, and destroys the configuration unless a model has taken it. */
MS_API void MSTrainCfgDestroy(MSTrainCfgHandle* train_cfg);
/** The list and each name are the caller's to `free`. */
MS_API char** MSTrainCfgGetLossName(MSTrainCfgHandle train_cfg, size_t* num);
MS_API void MSTrainCfgSetLossName(MSTrainCfgHandle train_cfg, const char** loss_name, size_t num);
MS_API MSOptimizationLevel MSTrainCfgGetOptimizationLevel(MSTrainCfgHandle train_cfg);
MS_API void MSTrainCfgSetOptimizationLevel(MSTrainCfgHandle train_cfg, MSOptimizationLevel level);

/** The model takes the configuration, which may be null, as it does the context. */
MS_API MSStatus MSTrainModelBuild(MSModelHandle model, const void* model_data, size_t data_size, MSModelType model_type,
                                  MSContextHandle model_context, MSTrainCfgHandle train_cfg);
MS_API MSStatus MSTrainModelBuildFromFile(MSModelHandle model, const char* model_path, MSModelType model_type,
                                          MSContextHandle model_context, MSTrainCfgHandle train_cfg);

MS_API MSStatus MSModelSetTrainMode(MSModelHandle model, bool train);
MS_API bool MSModelGetTrainMode(MSModelHandle model);
/** These two are the same. */
MS_API MSStatus MSRunStep(MSModelHandle model, MSKernelCallBackC before, MSKernelCallBackC after);
MS_API MSStatus MSModelRunStep(MSModelHandle model, MSKernelCallBackC before, MSKernelCallBackC after);
MS_API MSStatus MSModelSetLearningRate(MSModelHandle model, float learning_rate);
MS_API float MSModelGetLearningRate(MSModelHandle model);
MS_API MSStatus MSModelSetupVirtualBatch(MSModelHandle model, int virtual_batch_multiplier, float lr, float momentum);

/** `GetFeatureMaps`. The caller destroys each tensor, and frees the list. */
MS_API MSTensorHandleArray MSModelGetWeights(MSModelHandle model);
MS_API MSStatus MSModelUpdateWeights(MSModelHandle model, MSTensorHandleArray new_weights);

MS_API MSStatus MSExportModel(MSModelHandle model, MSModelType model_type, const char* model_file,
                              MSQuantizationType quantization_type, bool export_inference_only,
                              char** output_tensor_name, size_t num);
/** `*model_data` is the caller's to `free`. */
MS_API MSStatus MSExportModelBuffer(MSModelHandle model, MSModelType model_type, char** model_data, size_t* data_size,
                                    MSQuantizationType quantization_type, bool export_inference_only,
                                    char** output_tensor_name, size_t num);

#ifdef __cplusplus
}
#endif
