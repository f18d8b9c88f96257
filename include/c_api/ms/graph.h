/* Graphs. Where an array is filled, its count must be the number that there are. */
#pragma once

#include "include/c_api/ms/node.h"
#include "include/c_api/ms/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

MIND_C_API GraphHandle MSFuncGraphCreate(ResMgrHandle res_mgr);
/** A graph with a placeholder for each input of a model's file, and the whole model as one node. */
MIND_C_API GraphHandle MSFuncGraphLoad(ResMgrHandle res_mgr, const char* file_path);

/** The inputs are the placeholders and the variables, in the order in which they were made. */
MIND_C_API size_t MSFuncGraphGetInputNum(ResMgrHandle res_mgr, ConstGraphHandle graph, STATUS* error);
MIND_C_API NodeHandle MSFuncGraphGetInput(ResMgrHandle res_mgr, ConstGraphHandle graph, size_t i);
MIND_C_API STATUS MSFuncGraphGetInputs(ResMgrHandle res_mgr, ConstGraphHandle graph, NodeHandle inputs[],
                                       size_t input_num);

/** `force_new_ret` changes nothing. */
MIND_C_API STATUS MSFuncGraphSetOutput(ResMgrHandle res_mgr, GraphHandle graph, ConstNodeHandle op_node,
                                       bool force_new_ret);
MIND_C_API STATUS MSFuncGraphSetOutputs(ResMgrHandle res_mgr, GraphHandle graph, Handle const outputs[],
                                        size_t output_num, bool force_new_ret);
MIND_C_API size_t MSFuncGraphGetOutputNum(ResMgrHandle res_mgr, ConstGraphHandle graph, STATUS* error);
MIND_C_API NodeHandle MSFuncGraphGetOutput(ResMgrHandle res_mgr, ConstGraphHandle graph, size_t i);
MIND_C_API STATUS MSFuncGraphGetOutputs(ResMgrHandle res_mgr, ConstGraphHandle graph, NodeHandle outputs[],
                                        size_t output_num);

/** Whatever the graph's output needs then uses `new_node` instead, but for the nodes that `new_node` itself needs. */
MIND_C_API STATUS MSFuncGraphReplace(ResMgrHandle res_mgr, GraphHandle graph, ConstNodeHandle old_node,
                                     ConstNodeHandle new_node);

/** Running does this too, if the graph has changed since. */
MIND_C_API STATUS MSFuncGraphCompile(ResMgrHandle res_mgr, GraphHandle graph, OptPassID* opt_pass, size_t pass_num);
/** Takes a tensor or a numeric value for each placeholder, of its type and shape; one element does for a scalar. Gives
 * a new tensor for each output, with tuples taken apart. Like all else, those last as long as the manager. */
MIND_C_API STATUS MSFuncGraphRun(ResMgrHandle res_mgr, GraphHandle graph, Handle const inputs[], size_t input_num,
                                 TensorHandle outputs[], size_t outputs_num);

#ifdef __cplusplus
}
#endif
