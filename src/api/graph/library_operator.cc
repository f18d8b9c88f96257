#include "api/graph/library_operator.h"

#include "api/graph/edge.h"
#include "base/paths.h"
#include "base/system.h"

namespace sporeling::api::graph {
namespace {

using mindspore::kLiteParamInvalid;

class LibraryOperator final : public Foreign {
 public:
  explicit LibraryOperator(const CustomOpInfo& info)
      : name_(&non_null(info.func_name, "func_name")),
        infer_types_(info.dtype_infer_func),
        infer_shapes_(info.shape_infer_func),
        count_(info.output_num) {
    if (std::string_view(&non_null(info.func_type, "func_type")) != "aot" ||
        std::string_view(&non_null(info.target, "target")) != "CPU")
      refuse(mindspore::kLiteNotSupport, "a custom operator must be 'aot' for 'CPU', not '", info.func_type, "' for '",
             info.target, "'");
    if (count_ == 0) refuse(kLiteParamInvalid, "a custom operator needs an output");
    if (info.output_dtypes != nullptr) types_.assign(info.output_dtypes, info.output_dtypes + count_);
    for (size_t i = 0; info.output_shapes != nullptr && i < count_; ++i)
      shapes_.push_back(
          type_of(MS_FLOAT32, info.output_shapes[i], (&non_null(info.output_dims, "output_dims"))[i]).shape);
    if ((types_.empty() && infer_types_ == nullptr) || (shapes_.empty() && infer_shapes_ == nullptr))
      refuse(kLiteParamInvalid,
             "a custom operator needs the types and the shapes of its outputs, or functions that give them");
    load();
  }

  std::optional<std::vector<TensorType>> infer(Operands operands) const override {
    if (!std::ranges::all_of(operands, is_static, &Operand::shape)) return std::nullopt;
    const std::vector<DataTypeC> dtypes = types_.empty() ? types_for(operands) : types_;
    const std::vector<Shape> shapes = shapes_.empty() ? shapes_for(operands) : shapes_;
    std::vector<TensorType> types(count_);
    for (size_t i = 0; i < count_; ++i) types[i] = {dtype_of(dtypes[i]), shapes[i]};
    return types;
  }

  std::vector<Tensor> run(Tensors inputs, Tensors places) const override {
    const size_t count = inputs.size() + places.size();
    std::vector<Shape> shapes(count);
    std::vector<std::string> spellings(count);
    std::vector<void*> data(count);
    std::vector<int> ranks(count);
    std::vector<int64_t*> extents(count);
    std::vector<const char*> types(count);
    for (size_t i = 0; i < count; ++i) {
      const Tensor& tensor = i < inputs.size() ? inputs[i] : places[i - inputs.size()];
      data[i] = tensor.bytes();
      ranks[i] = tensor.shape().rank();
      extents[i] = (shapes[i] = tensor.shape()).begin();
      types[i] = (spellings[i] = concat(tensor.dtype())).c_str();
    }
    check(function_(static_cast<int>(count), data.data(), ranks.data(), extents.data(), types.data(), nullptr, nullptr),
          "function");
    return {};
  }

 private:
  using Function = int (*)(int, void**, int*, int64_t**, const char**, void*, void*);

  void load() {
    const size_t colon = name_.rfind(':');
    if (colon == std::string::npos)
      refuse(kLiteParamInvalid, "func_name must be 'library:function', not '", name_, "'");
    // A name without a slash would be looked for only where the system keeps libraries.
    const std::string path = name_.substr(0, colon);
    const std::string located = !path.empty() && !path_of(path).has_parent_path() ? "./" + path : path;
    void* const library = os::open_library(located);
    if (library == nullptr) refuse(mindspore::kLiteFileError, "cannot load '", path, "': ", os::library_error());
    library_.reset(library, os::close_library);
    const std::string symbol = name_.substr(colon + 1);
    function_ = reinterpret_cast<Function>(os::find_symbol(library, symbol));
    if (function_ == nullptr) refuse(kLiteParamInvalid, "there is no function '", name_, "'");
    if (os::find_symbol(library, symbol + "Init") != nullptr)
      refuse(mindspore::kLiteNotSupport, "'", name_,
             "' has an Init function, and so needs an AotExtra, which is not supported");
  }

  void check(int status, const char* function) const {
    if (status != 0)
      refuse(mindspore::kLiteError, "the ", function, " of the custom operator '", name_, "' has returned ", status);
  }

  std::vector<DataTypeC> types_for(Operands operands) const {
    std::vector<DataTypeC> given;
    given.reserve(operands.size());
    for (const Operand& operand : operands) given.push_back(to_c(operand.dtype));
    std::vector<DataTypeC> types(count_, MS_INVALID_TYPE);
    check(infer_types_(given.data(), given.size(), types.data(), count_), "dtype_infer_func");
    return types;
  }

  std::vector<Shape> shapes_for(Operands operands) const {
    const size_t first = operands.size();
    std::vector<Shape> shapes(first + count_);
    std::vector<int64_t*> extents(shapes.size());
    std::vector<size_t> ranks(shapes.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (i < first) ranks[i] = (shapes[i] = operands[i].shape).rank();
      extents[i] = shapes[i].begin();
    }
    check(infer_shapes_(extents.data(), ranks.data(), first, &extents[first], &ranks[first], count_),
          "shape_infer_func");
    std::vector<Shape> results;
    for (size_t i = first; i < shapes.size(); ++i) results.push_back(type_of(MS_FLOAT32, extents[i], ranks[i]).shape);
    return results;
  }

  std::string name_;
  decltype(CustomOpInfo::dtype_infer_func) infer_types_;
  decltype(CustomOpInfo::shape_infer_func) infer_shapes_;
  size_t count_;
  std::vector<DataTypeC> types_;
  std::vector<Shape> shapes_;
  std::shared_ptr<void> library_;
  Function function_ = nullptr;
};

}  // namespace

std::shared_ptr<const Foreign> load_operator(const CustomOpInfo& info) {
  return std::make_shared<LibraryOperator>(info);
}

}  // namespace sporeling::api::graph
