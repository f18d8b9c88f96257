#include "runtime/weights.h"

#include <algorithm>
#include <cstring>

#include "runtime/harness.h"
#include "support/sketch.h"
#include "support/tensors.h"

namespace sporeling {
namespace {

using Guard = GuardedBytes::Guard;

/// A graph whose last node is a random Conv or MatMul, and whose second is its weights.
Graph random_product(const Random& start) {
  Sketch sketch(start);
  Random& random = sketch.random;
  const int64_t columns = random.pick({1, 2, 7, 16, 17, 64, 65, 80, 81, 130});
  const int64_t depth = random.pick({1, 2, 3, 5, 18});
  if (random.one_in(3)) {
    const bool transpose_b = random.one_in(2);
    const Symbol x = sketch.input({2, depth});
    return sketch.finish({sketch.add(
        MatMul{transpose_b}, {x, sketch.weights(transpose_b ? Shape{columns, depth} : Shape{1, depth, columns})})});
  }
  const bool is_depthwise = random.one_in(3);
  const int64_t groups = is_depthwise ? columns : random.between(1, 3);
  const Shape filters = {is_depthwise ? columns : columns * groups, is_depthwise ? 1 : depth, random.pick({1, 2, 3, 3}),
                         random.pick({1, 2, 3, 3})};
  const Symbol x = sketch.input({1, filters[1] * groups, 3, 3});
  return sketch.finish({sketch.add(Conv{{{{filters[2]}, {filters[3]}}}, groups}, {x, sketch.weights(filters)})});
}

Packing packing_of(const Graph& graph, ValueId product, const kernels::Kernels& kernels = kernels::best()) {
  return Packing::of_weights(kernels, graph, graph[product]).value();
}

/// A constant that has given up its elements makes a new copy whenever it is asked for them.
bool keeps_its_elements(const Constant& constant) {
  const Tensor first = constant.tensor();
  return constant.tensor().bytes() == first.bytes();
}

TEST(Packing, PadsWithZerosAndCanBeUndone) {
  for_each_seed(150, [](Random& random) {
    const Graph graph = random_product(random);
    const Tensor weights = graph[1].value->tensor();
    const size_t size = byte_size(weights.type());
    for (const kernels::Kernels* kernels : kernel_sets()) {
      SCOPED_TRACE(concat(kernels->name, " ", weights.type()));
      const Packing packing = packing_of(graph, 2, *kernels);
      const GuardedBytes unaligned(size + 1, Guard::kAfter);
      const GuardedBytes packed(packing.floats() * sizeof(float), Guard::kAfter);
      const GuardedBytes unpacked(size, Guard::kAfter);
      auto* floats = reinterpret_cast<float*>(packed.data());
      std::memcpy(unaligned.data(), weights.bytes(), size);

      packing.pack(unaligned.data(), floats);
      packing.unpack(floats, unpacked.data());

      EXPECT_EQ(std::memcmp(unpacked.data(), weights.bytes(), size), 0);
      EXPECT_GE(std::count(floats, floats + packing.floats(), 0.0F), packing.floats() - weights.count());
      EXPECT_TRUE(packed.is_blank_outside() && unpacked.is_blank_outside());
    }
  });
}

TEST(Packing, IsNotForStacksOfMatricesEmptyWeightsOtherTypesOrVolumes) {
  Sketch sketch;
  const Symbol x = sketch.input({2, 3, 3});
  const Symbol doubles = sketch.input({3, 3}, DType::kF64);
  const Symbol volume = sketch.input({1, 1, 2, 2, 2});
  const Graph graph = sketch.finish(
      {matmul(x, sketch.weights({2, 3, 4})), matmul(x, sketch.weights({3, 0})), matmul(doubles, doubles),
       sketch.add(Conv{{{{}, {}, {}}}}, {volume, sketch.weights({2, 1, 1, 1, 1})}), x + sketch.weights({3, 3})});
  for (const Port& output : graph.outputs) {
    EXPECT_FALSE(Packing::of_weights(kernels::best(), graph, graph[output.value])) << output.name;
  }
}

TEST(Weights, TakeAConstantsElementsAndGiveThemBackEvenAfterTheyAreGone) {
  for_each_seed(40, [](Random& random) {
    const Graph graph = random_product(random);
    const Constant& constant = *graph[1].value;
    const std::vector<double> before = values_of(constant.tensor());
    for (const kernels::Kernels* kernels : kernel_sets()) {
      EXPECT_NE(Weights(graph, *kernels).find(&constant, packing_of(graph, 2, *kernels)), nullptr);
      EXPECT_FALSE(keeps_its_elements(constant));
      EXPECT_EQ(values_of(constant.tensor()), before);
    }
  });
}

TEST(Weights, PackAConstantOnceForEachWayThatItIsUsedAndInTheOrderOfUse) {
  Sketch sketch;
  const Symbol x = sketch.input({2, 5});
  const Symbol later = sketch.weights({5, 5});
  const Symbol shared = sketch.weights({5, 5});
  const Symbol first = matmul(x, shared);
  const Symbol again = matmul(first, shared);
  const Symbol by_transpose = sketch.add(MatMul{true}, {again, shared});
  const Graph graph = sketch.finish({matmul(by_transpose, later)});
  const std::vector<double> before = values_of(graph[shared.id].value->tensor());

  const Weights weights(graph, kernels::best());
  const auto find = [&](const Symbol& constant, const Symbol& product) {
    const Weights::Entry* entry = weights.find(graph[constant.id].value.get(), packing_of(graph, product.id));
    return entry != nullptr ? weights.data(*entry) : nullptr;
  };
  ASSERT_NE(find(shared, first), nullptr);
  EXPECT_EQ(find(shared, again), find(shared, first));
  EXPECT_GT(find(shared, by_transpose), find(shared, first));
  EXPECT_GT(find(later, first), find(shared, by_transpose));
  EXPECT_EQ(find(later, by_transpose), nullptr);
  EXPECT_EQ(values_of(graph[shared.id].value->tensor()), before);
}

TEST(Weights, LeaveItsElementsToAConstantThatSomethingElseReads) {
  Sketch sketch;
  const Symbol x = sketch.input({3, 3});
  const Symbol added = sketch.weights({3, 3});
  const Symbol shown = sketch.weights({3, 3});
  const Graph graph = sketch.finish({matmul(matmul(x, added) + added, shown), shown});
  const Weights weights(graph, kernels::best());
  EXPECT_TRUE(keeps_its_elements(*graph[added.id].value));
  EXPECT_TRUE(keeps_its_elements(*graph[shown.id].value));
}

TEST(Weights, LeaveItsElementsToAConstantThatTheyRound) {
  const kernels::Kernels& kernels = kernels::best_reduced();
  if (kernels.reduced == nullptr) GTEST_SKIP() << "this CPU has no bfloat16 products";
  Sketch sketch;
  const Symbol x = sketch.input({2, 64});
  const Graph graph = sketch.finish({matmul(x, sketch.weights({64, 64}))});
  const Weights weights(graph, kernels);
  const Weights::Entry* entry = weights.find(graph[1].value.get(), packing_of(graph, 2, kernels));
  EXPECT_TRUE(entry != nullptr && entry->packing.is_reduced);
  EXPECT_TRUE(keeps_its_elements(*graph[1].value));
}

TEST(Program, NeedsItsFileNoLongerOnceItIsMade) {
  Random random(1);
  const TensorType type = {DType::kF32, {4, 4}};
  const Tensor elements = random_tensor(type, random);
  std::vector<std::byte> bytes(elements.bytes(), elements.bytes() + byte_size(type));
  const auto file = std::make_shared<const FileBytes>(std::span<const std::byte>(bytes));
  Builder builder;
  const auto lent = [&] { return builder.constant(std::make_shared<Constant>(type, file->bytes(), file)); };
  const std::vector<ValueId> constants = {lent(), lent(), lent()};  // Packed, read whole, and unused.
  const ValueId product = builder.add(MatMul{}, {builder.input("x", type), constants[0]});
  builder.output("y", builder.add(Binary{}, {product, constants[1]}));

  const Program program(std::move(builder).finish());

  EXPECT_EQ(file.use_count(), 1);
  std::fill(bytes.begin(), bytes.end(), std::byte{0});
  for (ValueId constant : constants)
    EXPECT_EQ(values_of(program.source()[constant].value->tensor()), values_of(elements));
}

}  // namespace
}  // namespace sporeling
