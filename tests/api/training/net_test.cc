#include <random>

#include "api/training/linear.h"
#include "include/api/metrics/accuracy.h"

namespace sporeling::test {
namespace {

using Owned = std::unique_ptr<Node>;

class LeNet : public Net {
 public:
  LeNet() : features_("features") {
    for (const Owned& layer : layers_) features_.Add(layer.get());
    Register(&features_, "");
    Register(last_.get(), "last");
  }

  std::vector<Expr*> construct(const std::vector<Expr*>& inputs) override { return (*last_)(features_(inputs)); }

 private:
  std::array<Owned, 11> layers_ = {Owned(NN::Conv2D({1, 6, {5, 5}, {1, 1}, "valid"})),
                                   Owned(NN::ReLU()),
                                   Owned(NN::MaxPool2D({})),
                                   Owned(NN::Conv2D({6, 16, {5, 5}, {1, 1}, "valid"})),
                                   Owned(NN::ReLU()),
                                   Owned(NN::AvgPool2D({})),
                                   Owned(NN::Flatten()),
                                   Owned(NN::Dense({400, 120})),
                                   Owned(NN::ReLU()),
                                   Owned(NN::Dense({120, 84})),
                                   Owned(NN::ReLU())};
  Net features_;
  Owned last_{NN::Dense({84, 10})};
};

/// Noise, with a line at a height that tells the class.
std::shared_ptr<RowSource> stripes(unsigned int seed, int steps) {
  std::mt19937 random(seed);
  Floats pixels(10UL * 32 * 32);
  Floats labels(100);
  for (size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = static_cast<float>(random() % 100) / 400 + (i / 32 % 32 / 3 == i / 1024 ? 1.0F : 0.0F);
  for (size_t i = 0; i < 10; ++i) labels[i * 11] = 1;
  return std::make_shared<Repeated>(std::vector{tensor_of({10, 32, 32, 1}, pixels), tensor_of({10, 10}, labels)},
                                    steps);
}

TEST(Net, LeNetLearns) {
  LeNet net;
  const Owned loss(NN::SoftmaxCrossEntropy({}));
  const std::unique_ptr<Net> whole(NN::NetWithLoss(&net, loss.get()));
  const Owned adam(NN::Adam(net.trainable_params(), {.learning_rate_ = 0.003F}));
  const Owned images = NN::Input({10, 32, 32, 1});
  const Owned labels = NN::Input({10, 10});
  Model model;
  ASSERT_EQ(model.Build(GraphCell(Graph(whole.get())), adam.get(), {images->Create("images"), labels->Create("labels")},
                        cpu_context(2)),
            kSuccess);
  EXPECT_THAT(net.InputShape(0), ElementsAre(10, 32, 32, 1));
  EXPECT_THAT(net.OutputShape(0), ElementsAre(10, 10));
  ASSERT_EQ(model.GetTrainableParams().size(), 10);
  EXPECT_EQ(model.GetTrainableParams()[0].Name(), "features.0.weight");

  AccuracyMetrics accuracy;
  ASSERT_EQ(model.InitMetrics({&accuracy}), kSuccess);
  ASSERT_EQ(model.Evaluate(stripes(1, 1), {}), kSuccess);
  EXPECT_LT(accuracy.Eval(), 0.5F);
  ASSERT_EQ(model.Train(1, stripes(0, 60), {}), kSuccess);
  ASSERT_EQ(model.Evaluate(stripes(1, 1), {}), kSuccess);
  EXPECT_EQ(accuracy.Eval(), 1);
}

TEST(Net, TakesItsShapesFromItsLayers) {
  const Owned input = NN::Input({2, 3, 4, 5});
  const Owned flatten(NN::Flatten());
  const Owned dense(NN::Dense({60, 7}));
  Net inner;
  inner.Add(dense.get());
  Net outer;
  outer(inner.Net::construct(flatten->Node::operator()({input->Create("x")})));
  EXPECT_THAT(outer.OutputShape(0), ElementsAre(2, 7));
}

TEST(Net, ALoadedGraphGetsALoss) {
  const std::string file = dense_model(2);
  Graph graph;
  ASSERT_EQ(Serialization::Load(file.data(), file.size(), kMindIR, &graph), kSuccess);
  EXPECT_THAT(Net(graph).InputShape(0), ElementsAre(2, 3));
  const Owned loss(NN::SoftmaxCrossEntropy({"sum"}));
  const std::unique_ptr<Graph> whole(NN::GraphWithLoss(&graph, loss.get()));
  const Owned adam(NN::Adam(nullptr, {}));
  const Owned rows = NN::Input({2, 3});
  const Owned labels = NN::Input({2}, DataType::kNumberTypeInt32);
  Model model;
  ASSERT_EQ(model.Build(GraphCell(*whole), adam.get(), {rows->Create("rows"), labels->Create("labels")}, cpu_context()),
            kSuccess);
  ASSERT_EQ(
      model.Train(
          1, std::make_shared<Repeated>(std::vector{tensor_of({2, 3}, {1, 0, 0, 0, 0, 1}), Linear::batch()[1]}, 1), {}),
      kSuccess);
  // The scores are (1.5, 0) and (0.5, 2).
  EXPECT_THAT(values_of(model.GetOutputs()[0]), Near({2 * std::log1p(std::exp(-1.5F))}));
  EXPECT_EQ(model.GetTrainableParams().size(), 2);
}

TEST(Net, MistakesAreNamed) {
  const Owned rows = NN::Input({2, 3});
  const Owned adam(NN::Adam(nullptr, {}));
  const auto built_of = [&](Node* layer, Node* optimizer) {
    const Owned owned(layer);
    Net net("net");
    net.Add(layer);
    return Model().Build(GraphCell(Graph(&net)), optimizer, {rows->Create("rows")}, cpu_context());
  };
  EXPECT_THAT(built_of(NN::Dense({4, 2}), adam.get()), Fails(kLiteParamInvalid, "net.0"));
  EXPECT_THAT(built_of(NN::Add(), adam.get()), Fails(kLiteParamInvalid, "1 values"));
  EXPECT_THAT(built_of(new Node(), adam.get()), Fails(kLiteParamInvalid, "cannot be applied"));
  EXPECT_THAT(built_of(NN::Dense({3, 2}), rows.get()), Fails(kLiteParamInvalid, "no optimiser"));
}

}  // namespace
}  // namespace sporeling::test
