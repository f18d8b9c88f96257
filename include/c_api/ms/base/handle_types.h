#pragma once

/* Every call checks that a handle is of the right kind, and is its manager's. */
typedef void* Handle;
typedef const void* ConstHandle;
typedef void* ResMgrHandle;
typedef const void* ConstResMgrHandle;
typedef void* TensorHandle;
typedef const void* ConstTensorHandle;
typedef void* ValueHandle;
typedef const void* ConstValueHandle;
typedef void* AttrHandle;
typedef const void* ConstAttrHandle;
typedef void* NodeHandle;
typedef const void* ConstNodeHandle;
typedef void* GraphHandle;
typedef const void* ConstGraphHandle;
typedef void* FuncGraphMgrHandle;
typedef const void* ConstFuncGraphMgrHandle;
