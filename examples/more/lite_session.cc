// Runs a model through the interface of MindSpore Lite 1.x, on one row of ones.
// Usage: lite_session MODEL, where the model's one input is float32.

#include "include/lite_session.h"

#include <algorithm>
#include <iostream>

#include "include/sporeling/last_error.h"

namespace {

using namespace mindspore;

bool run(const char* path) {
  const std::unique_ptr<lite::Model> model(lite::Model::Import(path));
  const lite::Context context;
  const std::unique_ptr<session::LiteSession> session(session::LiteSession::CreateSession(&context));
  if (!model || !session || session->CompileGraph(model.get()) != lite::RET_OK) return false;
  model->Free();

  tensor::MSTensor* input = session->GetInputs()[0];
  std::vector<int> shape = input->shape();
  std::replace(shape.begin(), shape.end(), -1, 1);
  if (session->Resize({input}, {shape}) != lite::RET_OK) return false;
  std::fill_n(static_cast<float*>(input->MutableData()), input->ElementsNum(), 1.0F);
  if (session->RunGraph() != lite::RET_OK) return false;

  for (const auto& [name, output] : session->GetOutputs())
    std::cout << name << " begins with " << *static_cast<float*>(output->data()) << '\n';
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (run(argc > 1 ? argv[1] : "model.ms")) return 0;
  std::cerr << SporelingLastError() << '\n';
  return 1;
}
