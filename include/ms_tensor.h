#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "include/api/visible.h"
#include "include/ir/dtype/type_id.h"

namespace mindspore {
namespace tensor {

/// A tensor of the 1.x interface. A session owns its own.
class MS_API MSTensor {
 public:
  /// Copies `data`, whose length must be the tensor's; with null and 0 it has no data yet. Null on failure, and
  /// otherwise the caller's to `delete`.
  static MSTensor* CreateTensor(const std::string& name, TypeId type, const std::vector<int>& shape, const void* data,
                                size_t data_len);

  virtual ~MSTensor() = default;

  virtual std::string tensor_name() const = 0;
  virtual void set_tensor_name(std::string name) = 0;
  virtual TypeId data_type() const = 0;
  virtual std::vector<int> shape() const = 0;
  /// The shape of a session's input changes through `LiteSession::Resize`.
  virtual void set_shape(const std::vector<int>& shape) = 0;
  /// -1 if an `int` cannot hold it.
  virtual int ElementsNum() const = 0;
  /// In bytes.
  virtual size_t Size() const = 0;

  /// Null while there are none.
  virtual void* data() = 0;
  /// Allocates zeros if there are none.
  virtual void* MutableData() = 0;
  /// Borrows memory of at least `Size()` bytes, which stays the caller's to free.
  virtual void set_data(void* data) = 0;
};

}  // namespace tensor

struct CallBackParam {
  std::string node_name;
  std::string node_type;
};

/// What every callback is in fact given.
struct GPUCallBackParam : CallBackParam {
  double execute_time = -1;  ///< In milliseconds.
};

/// As `MSKernelCallBack`. Its tensors last only for the call.
using KernelCallBack = std::function<bool(std::vector<tensor::MSTensor*> inputs, std::vector<tensor::MSTensor*> outputs,
                                          const CallBackParam& node)>;

}  // namespace mindspore
