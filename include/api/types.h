#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "include/api/data_type.h"
#include "include/api/dual_abi_helper.h"
#include "include/api/format.h"
#include "include/api/key.h"
#include "include/api/visible.h"

namespace mindspore {

class Allocator;

/// `Model::Build` accepts any of these, since a file's content tells its format.
enum ModelType : uint32_t { kMindIR = 0, kAIR = 1, kOM = 2, kONNX = 3, kMindIR_Lite = 4, kUnknownType = 0xFFFFFFFF };

enum QuantizationType : uint32_t { kNoQuant = 0, kWeightQuant = 1, kFullQuant = 2, kUnknownQuantType = 0xFFFFFFFF };

enum OptimizationLevel : uint32_t { kO0 = 0, kO2 = 2, kO3 = 3, kAuto = 4, kOptimizationType = 0xFFFFFFFF };

struct QuantParam {
  int bit_num;
  double scale;
  int32_t zero_point;
  double min;
  double max;
};

/// A handle to a tensor: copies refer to the same one, and it lives as long as any of them.
///
/// A null handle, which a failed look-up gives, equals `nullptr`; its getters give empty values and its setters do
/// nothing. One tensor is for one thread at a time, unless all of them only read it.
class MS_API MSTensor {
 public:
  class Impl;

  // The functions that return a pointer give null on failure, with the cause in `SporelingLastError`. Pass what they
  // return to `DestroyTensorPtr`.

  /// Copies `data`, whose length must be the one that type and shape call for. With null and 0 the tensor has no data
  /// yet, and its extents may be -1.
  static MSTensor* CreateTensor(const std::string& name, enum DataType type, const std::vector<int64_t>& shape,
                                const void* data, size_t data_len) noexcept;
  /// Like `CreateTensor`, but borrows `data`. It stays the caller's to free, whatever `own_data` says.
  static MSTensor* CreateRefTensor(const std::string& name, enum DataType type, const std::vector<int64_t>& shape,
                                   const void* data, size_t data_len, bool own_data = true) noexcept;
  /// A tensor whose device data are `data`, or a null handle.
  static MSTensor CreateDeviceTensor(const std::string& name, enum DataType type, const std::vector<int64_t>& shape,
                                     void* data, size_t data_len) noexcept;
  /// Reads a file of raw elements. Without a shape the tensor has one axis.
  static MSTensor* CreateTensorFromFile(const std::string& file, enum DataType type = DataType::kNumberTypeUInt8,
                                        const std::vector<int64_t>& shape = {}) noexcept;
  /// The data are a count N, N + 1 offsets from their start (all int32) and the strings' bytes. The one extent is the
  /// length of all that.
  static MSTensor* StringsToTensor(const std::string& name, const std::vector<std::string>& str);
  /// Empty unless the tensor holds well-formed strings.
  static std::vector<std::string> TensorToStrings(const MSTensor& tensor);
  static void DestroyTensorPtr(MSTensor* tensor) noexcept;

  /// A tensor with no type, shape or data yet. It is not null.
  MSTensor();
  explicit MSTensor(std::nullptr_t);
  explicit MSTensor(const std::shared_ptr<Impl>& impl);
  /// Like `CreateTensor`, and null where that fails. But null data of the right length stand for zeros, and several
  /// elements without a shape get one axis.
  MSTensor(const std::string& name, enum DataType type, const std::vector<int64_t>& shape, const void* data,
           size_t data_len);
  ~MSTensor();

  /// A copy with data of its own. Fails if there are none to copy.
  MSTensor* Clone() const;

  std::string Name() const;
  void SetTensorName(const std::string& name);
  enum DataType DataType() const;
  void SetDataType(enum DataType data_type);
  /// An extent that is not known yet is -1.
  const std::vector<int64_t>& Shape() const;
  /// The data stay, unless they are known to be too few. The shape of a model's input changes through `Model::Resize`.
  void SetShape(const std::vector<int64_t>& shape);
  mindspore::Format format() const;
  void SetFormat(mindspore::Format format);
  std::vector<QuantParam> QuantParams() const;
  void SetQuantParams(std::vector<QuantParam> quant_params);

  /// 0 while an extent is not known, and -1 for a null handle.
  int64_t ElementNum() const;
  /// In bytes.
  size_t DataSize() const;
  /// Whether the tensor was created with its data, or is a model's weight.
  bool IsConst() const;
  /// Whether it has device data.
  bool IsDevice() const;

  /// The data themselves, not a copy; null while there are none.
  std::shared_ptr<const void> Data() const;
  /// Allocates zeros if there are no data. Null if that fails, or while the size is not known.
  void* MutableData();
  /// Uses `data`, of any alignment and at least `DataSize()` bytes. Data from an earlier call become the caller's
  /// again.
  ///
  /// With `own_data` the tensor releases them in the end, so they must be another tensor's own, or come from
  /// `allocator()`, or from `malloc` where that is none or the library's.
  void SetData(void* data, bool own_data = true);
  /// An address that only the user's own kernels can follow. The library keeps it, and neither reads nor frees it.
  void SetDeviceData(void* data);
  void* GetDeviceData();

  std::shared_ptr<Allocator> allocator() const;
  /// Where `MutableData` allocates from now on.
  void SetAllocator(std::shared_ptr<Allocator> allocator);

  bool operator==(std::nullptr_t) const;
  bool operator!=(std::nullptr_t) const;
  /// Whether both refer to one tensor.
  bool operator==(const MSTensor& tensor) const;
  bool operator!=(const MSTensor& tensor) const;

  const std::shared_ptr<Impl>& impl() const { return impl_; }

 private:
  std::shared_ptr<Impl> impl_;
};

/// A handle to some bytes: copies refer to the same ones.
class MS_API Buffer {
 public:
  Buffer();
  /// Copies `data`; null stands for zeros. Empty if there is no memory for them.
  Buffer(const void* data, size_t data_len);
  ~Buffer();

  Buffer Clone() const;

  const void* Data() const;
  void* MutableData();
  size_t DataSize() const;
  /// New bytes are zero. Both of these return false, and change nothing, on failure.
  bool ResizeData(size_t data_len);
  bool SetData(const void* data, size_t data_len);

 private:
  class Impl;

  std::shared_ptr<Impl> impl_;
};

/// A node of the model's file, under the name and operator type that it has there.
struct MSCallBackParam {
  std::string node_name;
  std::string node_type;
  double execute_time;  ///< In milliseconds; 0 before the node has run.
};

/// Sees a node's inputs and outputs, whose data last only for the call. The run goes on whatever it returns.
using MSKernelCallBack = std::function<bool(const std::vector<MSTensor>& inputs, const std::vector<MSTensor>& outputs,
                                            const MSCallBackParam& node)>;

MS_API std::vector<char> CharVersion();
/// "MindSpore Lite x.y.z": the release whose API this is. `sporeling::ProductVersion` gives the library's own.
inline std::string Version() { return CharToString(CharVersion()); }

}  // namespace mindspore
