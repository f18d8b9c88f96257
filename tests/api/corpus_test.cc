#include "api/corpus.h"

#include <numeric>

#include "api/extending.h"

namespace sporeling::test {
namespace {

/// The arrays of a case, as tensors of the model's types.
void load_inputs(Model& model, const std::vector<std::string>& arrays) {
  std::vector<Extents> shapes;
  for (const std::string& array : arrays) {
    std::istringstream extents(array.substr(array.find('(') + 1, array.find(')') - array.find('(') - 1));
    Extents& shape = shapes.emplace_back();
    for (int64_t extent = 0; extents >> extent; extents.ignore()) shape.push_back(extent);
  }
  ASSERT_EQ(model.Resize(model.GetInputs(), shapes), kSuccess);
  for (size_t i = 0; i < arrays.size(); ++i) {
    MSTensor input = model.GetInputs()[i];
    std::memcpy(input.MutableData(), &*(arrays[i].end() - static_cast<ptrdiff_t>(input.DataSize())), input.DataSize());
  }
}

void expect_close(const MSTensor& got, const MSTensor& expected) {
  EXPECT_EQ(got.Name(), expected.Name());
  ASSERT_EQ(got.DataType(), expected.DataType());
  ASSERT_EQ(got.Shape(), expected.Shape());
  if (got.DataType() != kFloat32) return;
  const Floats a = values_of(got);
  const Floats b = values_of(expected);
  const double squares = std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                            [](double x, double y) { return (x - y) * (x - y); });
  EXPECT_LE(std::sqrt(squares), 2e-4 * std::sqrt(std::inner_product(b.begin(), b.end(), b.begin(), 0.0)));
}

TEST_F(Corpus, ADelegateMayTakeEveryThirdNodeOfAnyModel) {
  int models = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_)) {
    if (entry.path().stem() != "model") continue;
    SCOPED_TRACE(entry.path());
    std::vector<std::string> arrays;
    for (auto path = entry.path(); exists(path.replace_filename("input_" + std::to_string(arrays.size()) + ".npy"));)
      arrays.push_back(content_of(path));
    Model plain;
    // Some take strings.
    if (!plain.Build(entry.path(), kMindIR, cpu_context()) || plain.GetInputs().size() != arrays.size()) continue;
    if (!plain.GetTrainableParams().empty()) continue;
    if (std::ranges::count(plain.GetInputs(), DataType::kObjectTypeString, &MSTensor::DataType) > 0) continue;

    int runs = 0;
    int taken = 0;
    const auto take = [&](LiteDelegateGraph& model) {
      for (size_t i = 0; i < model.nodes()->size(); i += 3) {
        const auto node = model.BeginKernelIterator() + static_cast<ptrdiff_t>(i);
        if ((*node)->type() != schema::PrimitiveType_Custom) wrap(model, node, runs), ++taken;
      }
      return Status();
    };
    Model delegated;
    const Status status = delegated.Build(entry.path(), kMindIR, delegating(take));
    EXPECT_EQ(status, kSuccess);
    for (Model* model : {&plain, &delegated}) {
      load_inputs(*model, arrays);
      for (int round = 0; round < 2; ++round) EXPECT_EQ(model->Predict(), kSuccess);
    }
    EXPECT_EQ(runs > 0, taken > 0);
    for (size_t i = 0; status && i < plain.GetOutputs().size(); ++i)
      expect_close(delegated.GetOutputs().at(i), plain.GetOutputs()[i]);
    ++models;
  }
  EXPECT_GT(models, 0);
}

}  // namespace
}  // namespace sporeling::test
