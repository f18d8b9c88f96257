#pragma once

/** The operator of a node in internal/include/model.h. */
typedef struct OpParameter {
  char name_[100]; /**< As much of the node's name as fits. */
  int type_;       /**< A `KernelType`. */
  int thread_num_;
} OpParameter;
