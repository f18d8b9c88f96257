#pragma once

#include "include/c_api/model_c.h"

/* The C form of the common part of include/sporeling/train.h, which explains each call. */

#ifdef __cplusplus
extern "C" {
#endif

typedef struct SporelingTrainer SporelingTrainer;

typedef enum SporelingLoss {
  kSporelingCrossEntropy,
  kSporelingBinaryCrossEntropy,
  kSporelingSquaredError
} SporelingLoss;
typedef enum SporelingOptimizer { kSporelingSgd, kSporelingAdam, kSporelingAdamW } SporelingOptimizer;

/** Zero is the default of each but the learning rate. */
typedef struct SporelingTrainOptions {
  SporelingLoss loss;
  SporelingOptimizer optimizer;
  float learning_rate;
  float momentum;
  float weight_decay;
  float clip_norm;
  const char* const* trained; /**< Patterns, and then null. */
  int64_t classes;
  int threads;
} SporelingTrainOptions;

/** Loads and builds, for inputs of the shapes of `batch`. Null on failure, with the cause in `SporelingLastError`. */
MS_API SporelingTrainer* SporelingTrainerCreate(const char* path, const SporelingTrainOptions* options,
                                                MSTensorHandleArray batch);
MS_API void SporelingTrainerDestroy(SporelingTrainer* trainer);
/** `loss` may be null. */
MS_API MSStatus SporelingTrainerStep(SporelingTrainer* trainer, MSTensorHandleArray batch, MSTensorHandle labels,
                                     float* loss);
MS_API MSStatus SporelingTrainerExport(const SporelingTrainer* trainer, const char* path);

#ifdef __cplusplus
}
#endif
