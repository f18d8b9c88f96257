#pragma once

#include <cmath>

#include "api/helpers.h"
#include "include/api/net.h"
#include "include/api/serialization.h"

namespace sporeling::test {

inline auto Near(const Floats& expected) { return testing::Pointwise(testing::FloatNear(1e-5F), expected); }

/// A training graph: one layer of zeros that sorts two rows into two classes, under cross-entropy and Adam at 0.1.
struct Linear {
  static inline const Floats kRows = {1, 0, 0, 2};
  static constexpr std::array<int32_t, 2> kLabels = {0, 1};
  static inline const Floats kFirstGradient = {-0.25F, 0.5F, 0.25F, -0.5F};
  static inline const Floats kAfterOneStep = {0.1F, -0.1F, -0.1F,
                                              0.1F};  // Adam's first step is the rate, whatever the slope.
  static inline const Floats kScoresAfterOneStep = {0.1F, -0.1F, -0.2F, 0.2F};

  static std::string file(int size = 2) {
    const std::unique_ptr<Node> dense(NN::Dense({size, size, false}));
    Net net;
    net.Add(dense.get());
    const std::unique_ptr<Node> loss(NN::SoftmaxCrossEntropy({}));
    const std::unique_ptr<Net> whole(NN::NetWithLoss(&net, loss.get()));
    const std::unique_ptr<Node> adam(NN::Adam(net.trainable_params(), {.learning_rate_ = 0.1F}));
    const auto rows = NN::Input({2, size});
    const auto labels = NN::Input({2}, DataType::kNumberTypeInt32);
    Model model;
    EXPECT_EQ(model.Build(GraphCell(Graph(whole.get())), adam.get(), {rows->Create("rows"), labels->Create("labels")},
                          cpu_context()),
              kSuccess);
    const std::vector<MSTensor> weights = model.GetTrainableParams();
    fill(weights.at(0), Floats(weights.at(0).ElementNum()));
    EXPECT_EQ(model.UpdateFeatureMaps(weights), kSuccess);
    Buffer buffer;
    EXPECT_EQ(Serialization::ExportModel(model, kMindIR, &buffer, kNoQuant, false), kSuccess);
    return {static_cast<const char*>(buffer.Data()), buffer.DataSize()};
  }

  static std::vector<MSTensor> batch() {
    return {tensor_of({2, 2}, kRows), MSTensor("", DataType::kNumberTypeInt32, {2}, kLabels.data(), sizeof kLabels)};
  }
};

inline GraphCell cell_of(const std::string& file) {
  Graph graph;
  EXPECT_EQ(Serialization::Load(file.data(), file.size(), kMindIR, &graph), kSuccess);
  return GraphCell(graph);
}

/// The same row, so many times an epoch.
class Repeated : public RowSource {
 public:
  Repeated(std::vector<MSTensor> row, int count) : row_(std::move(row)), count_(count) {}

  Reader OpenRows() override {
    return [this, calls = 0](std::vector<MSTensor>* row) mutable {
      *row = ++calls % (count_ + 1) == 0 ? std::vector<MSTensor>() : row_;
      return Status();
    };
  }

 private:
  std::vector<MSTensor> row_;
  int count_;
};

}  // namespace sporeling::test
