#include <gmock/gmock.h>

#include "ir/ops/gather.h"
#include "runtime/harness.h"
#include "support/sketch.h"

// Typical blocks must give the right answer, and by the steps that are meant for them.

namespace sporeling {
namespace {

using X = const Symbol&;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::vector<std::string> checked_steps(const Shape& shape, const std::function<Symbol(X)>& block) {
  Sketch sketch;
  const Graph graph = sketch.finish({block(sketch.input(shape))});
  check_graph(graph);
  return steps_of(graph);
}

/// Between a stem and a global pool, which take and give the caller's layout without a copy.
std::vector<std::string> checked_image_steps(int64_t side, int64_t channels, const std::function<Symbol(X)>& block) {
  return checked_steps({1, 3, side, side}, [&](X x) { return mean(block(relu(conv(x, channels, 3))), {2, 3}); });
}

auto has_no(const char* kernel) { return Each(Not(HasSubstr(kernel))); }
auto has_no_detour() { return AllOf(has_no("copy"), has_no("reference"), has_no("pack")); }

TEST(FastPaths, AResidualBlockIsTwoWinogradSteps) {
  const auto batch_norm = [](X x) { return x * x.sketch->weights({32, 1, 1}) + x.sketch->weights({32, 1, 1}); };
  const auto block = [&](X x) { return relu(batch_norm(conv(relu(batch_norm(conv(x, 32, 3))), 32, 3)) + x); };
  EXPECT_THAT(checked_image_steps(24, 32, block),
              ElementsAre(StartsWith("conv"), StartsWith("winograd"),
                          AllOf(StartsWith("winograd"), HasSubstr("+residual +activation")), StartsWith("reduce")));
}

TEST(FastPaths, AnInvertedResidualRunsDepthFirst) {
  const auto block = [](X x) { return conv(relu(conv(relu(conv(x, 48, 1)), 48, 3, 1, 48)), 8, 1) + x; };
  EXPECT_THAT(checked_image_steps(56, 8, block),
              AllOf(has_no_detour(), has_no("elementwise"),
                    Contains(testing::MatchesRegex("conv 1x1.* > depthwise 3x3.* > conv 1x1.*residual"))));
}

TEST(FastPaths, ASqueezeAndExciteGateScalesChannelsWhereTheyLie) {
  const auto block = [](X x) {
    const Symbol squeezed = conv(mean(x, {2, 3}), 8, 1);
    const Symbol gate = unary(UnaryKind::kSigmoid, conv(squeezed * unary(UnaryKind::kSigmoid, squeezed), 32, 1));
    return conv(x * gate, 16, 1);
  };
  EXPECT_THAT(checked_image_steps(8, 32, block),
              AllOf(has_no_detour(), has_no("elementwise"), Contains(StartsWith("scale"))));
}

TEST(FastPaths, JoiningChannelsCopiesNothing) {
  const auto fire = [](X x) { return joined(1, {relu(conv(x, 16, 1)), relu(conv(x, 24, 3))}); };
  EXPECT_THAT(checked_image_steps(8, 16, [&](X x) { return conv(fire(x), 8, 1); }), has_no_detour());
  EXPECT_THAT(checked_image_steps(8, 16, [&](X x) { return joined(1, {fire(x), x, fire(x)}); }), has_no_detour());
}

TEST(FastPaths, ADenseBlockCopiesNothing) {
  const auto block = [](X x) {
    std::vector<Symbol> features = {x};
    for (int layer = 0; layer < 3; ++layer) features.push_back(conv(relu(joined(1, features)), 8, 3));
    return joined(1, features);
  };
  EXPECT_THAT(checked_image_steps(8, 16, block), has_no_detour());
}

TEST(FastPaths, SplittingChannelsCopiesNothing) {
  const auto block = [](X x) { return conv(sliced(x, 1, 0, 12), 8, 1) + conv(sliced(x, 1, 12, 32), 8, 3); };
  EXPECT_THAT(checked_image_steps(8, 32, block), has_no_detour());
}

TEST(FastPaths, ATransformerLayerNeedsNoCopyAndNoLooseElementwiseStep) {
  const auto layer = [](X x) {
    Sketch& sketch = *x.sketch;
    const auto norm = [&](X y) { return apply(Normalize{2, 1e-5F}, y) * sketch.weights({32}) + sketch.weights({32}); };
    const auto heads = [&](const Dims& order) { return transposed(reshaped(dense(x, 32), {2, 10, 4, 8}), order); };
    const Symbol scores = matmul(heads({0, 2, 1, 3}), heads({0, 2, 3, 1})) / 3 + sketch.input({2, 1, 1, 10});
    const Symbol mixed = transposed(matmul(softmax(scores), heads({0, 2, 1, 3})), {0, 2, 1, 3});
    const Symbol middle = norm(dense(reshaped(mixed, {2, 10, 32}), 32) + x);
    return norm(dense(unary(UnaryKind::kGelu, dense(middle, 64)), 32) + middle);
  };
  EXPECT_THAT(checked_steps({2, 10, 32}, layer),
              AllOf(has_no_detour(), has_no("elementwise"), has_no("softmax"), Contains(StartsWith("attention"))));
}

TEST(FastPaths, AChainOfElementwiseFunctionsIsOneStep) {
  const auto chain = [](X x) { return unary(UnaryKind::kTanh, 1 - x * x.sketch->input({7})) / 3 + x; };
  EXPECT_THAT(checked_steps({5, 7}, chain), ElementsAre(StartsWith("elementwise")));
}

TEST(FastPaths, MovesBecomeOneCopyOfAView) {
  const auto moves = [](X x) {
    const Symbol row = x.sketch->add(Gather{0}, {x, x.sketch->number(-1, 0, DType::kI64)});
    const Symbol wide = x.sketch->add(Broadcast{}, {sliced(row, 1, 5, 0, -2), x.sketch->integers({2, 1, 1})});
    return transposed(reshaped(wide, {2, 2, 2, 3}), {3, 1, 0, 2});
  };
  EXPECT_THAT(checked_steps({3, 4, 6}, moves), ElementsAre(StartsWith("copy")));
}

}  // namespace
}  // namespace sporeling
