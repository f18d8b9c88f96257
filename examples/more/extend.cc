// Gives a model a kernel for the custom operator Cube, and a delegate that takes its Neg nodes.
// Usage: extend MODEL, where the model's one input is float32 and has static sizes.

#include <iostream>
#include <numeric>

#include "include/api/delegate.h"
#include "include/api/model.h"
#include "registry/register_kernel.h"
#include "registry/register_kernel_interface.h"

namespace {

using namespace mindspore;
using Tensors = std::vector<MSTensor>;

float cube(float x) { return x * x * x; }
float negate(float x) { return -x; }

template <float (*kFunction)(float)>
class Elementwise : public kernel::Kernel {
 public:
  using Kernel::Kernel;
  int Prepare() override { return 0; }
  int ReSize() override { return 0; }
  int Execute() override {
    std::cout << "running " << name() << '\n';
    const auto* x = static_cast<const float*>(inputs_[0].Data().get());
    std::transform(x, x + inputs_[0].ElementNum(), static_cast<float*>(outputs_[0].MutableData()), kFunction);
    return 0;
  }
};

class SameShape : public kernel::KernelInterface {
 public:
  using KernelInterface::Infer;
  Status Infer(Tensors* inputs, Tensors* outputs, const schema::Primitive* /*primitive*/) override {
    outputs->at(0).SetShape(inputs->at(0).Shape());
    return kSuccess;
  }
};

std::shared_ptr<kernel::Kernel> create_cube(const Tensors& inputs, const Tensors& outputs,
                                            const schema::Primitive* primitive, const Context* context) {
  return std::make_shared<Elementwise<cube>>(inputs, outputs, primitive, context);
}

constexpr DataType kFloat32 = DataType::kNumberTypeFloat32;
REGISTER_CUSTOM_KERNEL(CPU, Example, kFloat32, Cube, create_cube)
REGISTER_CUSTOM_KERNEL_INTERFACE(Example, Cube, std::make_shared<SameShape>)

class NegDelegate : public Delegate {
 public:
  Status Init() override { return kSuccess; }
  Status Build(LiteDelegateGraph* model) override {
    for (auto at = model->BeginKernelIterator(); at != model->EndKernelIterator(); ++at) {
      kernel::Kernel& node = **at;
      if (node.type() != schema::PrimitiveType_Neg) continue;
      at = model->Replace(at, at + 1, new Elementwise<negate>(node.inputs(), node.outputs(), nullptr, nullptr)) - 1;
    }
    return kSuccess;
  }
};

}  // namespace

int main(int argc, char** argv) {
  const auto context = std::make_shared<Context>();
  context->MutableDeviceInfo().push_back(std::make_shared<CPUDeviceInfo>());
  context->SetDelegate(std::make_shared<NegDelegate>());
  Model model;
  Status status = model.Build(argc > 1 ? argv[1] : "model.onnx", kMindIR, context);
  if (status) {
    MSTensor input = model.GetInputs()[0];
    auto* x = static_cast<float*>(input.MutableData());
    std::iota(x, x + input.ElementNum(), 1.0F);
    status = model.Predict();
  }
  if (!status) {
    std::cerr << status << '\n';
    return 1;
  }
  const MSTensor output = model.GetOutputs()[0];
  std::copy_n(static_cast<const float*>(output.Data().get()), output.ElementNum(),
              std::ostream_iterator<float>(std::cout, "\n"));
}
