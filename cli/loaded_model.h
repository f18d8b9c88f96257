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

/// Fails with the status's own description, unless it is a success.
void check(const mindspore::Status& status);

/// A built model, whose failures are exceptions.
class LoadedModel {
 public:
  /// With 0 threads, the library chooses.
  LoadedModel(const std::string& path, int threads);

  mindspore::Model& api() { return model_; }
  int threads() const { return threads_; }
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
