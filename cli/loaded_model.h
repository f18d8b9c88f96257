#pragma once

#include <span>
#include <string>
#include <vector>

#include "include/api/model.h"
#include "tensor_type.h"

namespace sporeling::cli {

/// An input or an output of a model.
struct Port {
  std::string name;
  mindspore::DataType type;
  Shape shape;
};

std::vector<Port> ports_of(const std::vector<mindspore::MSTensor>& tensors);

/// A row for each: name, type and shape.
std::string port_table(const std::vector<Port>& ports);

/// Allocates the tensor's memory if it has none yet.
std::span<char> writable_bytes(mindspore::MSTensor& tensor);

/// Of a tensor of any type but strings.
std::vector<double> numbers_of(const mindspore::MSTensor& tensor);

/// Gives one of a model's own inputs these strings.
void set_strings(mindspore::MSTensor& tensor, const std::vector<std::string>& strings);

/// Fails with the status's own description, unless it is a success.
void check(const mindspore::Status& status);

struct EngineOptions {
  int threads = 0;  ///< With 0, the library chooses.
  std::string device = "cpu";
  int device_id = 0;  ///< Among the GPUs.
  std::string precision = "fp32";
  std::string signature;
  mindspore::Key key;
  std::string key_mode = mindspore::kDecModeAesGcm;
  std::string crypto_library;
  std::string config;  ///< The path of an INI file, if any.
  int affinity_mode = 0;
  std::vector<int> cores;
};

std::shared_ptr<mindspore::Context> context_for(const EngineOptions& options);

/// What a model really runs with.
struct Engine {
  std::string instruction_set;
  std::string precision;
  int threads = 0;
};

/// "avx2, fp32, 2 threads".
std::string engine_text(const Engine& engine);

/// A built model, whose failures are exceptions.
class LoadedModel {
 public:
  LoadedModel(const std::string& path, const EngineOptions& options);

  mindspore::Model& api() { return model_; }
  Engine engine() const;
  /// The time that the library took to build and resize it.
  double load_seconds() const { return load_seconds_; }
  /// As the file declares them, whatever sizes they have since been given.
  const std::vector<Port>& declared_inputs() const { return declared_inputs_; }

  /// Takes a static shape for each input.
  void resize(const std::vector<Shape>& shapes);

 private:
  mindspore::Model model_;
  int threads_ = 0;
  double load_seconds_ = 0;
  std::vector<Port> declared_inputs_;
};

}  // namespace sporeling::cli
