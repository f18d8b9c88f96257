// tests/models/test_limits.py has the files that reach each limit.

#include "api/helpers.h"
#include "include/sporeling/last_error.h"
#include "support/scoped_limit.h"

namespace sporeling::test {
namespace {

TEST(Limits, RefuseAnUnknownNameOrAValueOutOfRange) {
  EXPECT_EQ(SporelingSetLimit("node", 1), kMSStatusLiteParamInvalid);
  EXPECT_THAT(SporelingLastError(), AllOf(HasSubstr("'node'"), HasSubstr(" nodes ")));
  EXPECT_EQ(SporelingGetLimit(nullptr), -1);
  EXPECT_EQ(SporelingSetLimit("nodes", -1), kMSStatusLiteParamInvalid);
  EXPECT_EQ(SporelingSetLimit("rank", 13), kMSStatusLiteParamInvalid);
  EXPECT_THAT(SporelingLastError(), HasSubstr("from 0 to 12"));
  EXPECT_EQ(SporelingGetLimit("rank"), 12);
}

TEST(Limits, AModelLoadsOnceItsLimitIsRaised) {
  const std::string file = dense_model();
  for (const char* name : {"file_bytes", "tensor_bytes", "rank", "nodes", "memory_bytes"}) {
    Model model;
    {
      const ScopedLimit tight(name, 1);
      EXPECT_THAT(build(model, file).GetErrDescription(),
                  HasSubstr(std::string("past the limit '") + name + "' of 1,"));
    }
    ASSERT_EQ(build(model, file), kSuccess);
    EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
  }
}

TEST(Limits, HoldForEachRunAlone) {
  Model model =
      built(OnnxWriter().input("x", {1}).integer("n", 3).doubling_loop("n", "x", "y").output("y", {1}).bytes());
  const ScopedLimit enough("loop_iterations", 3);
  for (int turn = 0; turn < 2; ++turn) EXPECT_THAT(run(model, {1}), ElementsAre(8));
  const ScopedLimit too_few("loop_iterations", 2);
  EXPECT_THAT(model.Predict(), Fails(kLiteError, "has 3 iterations"));
}

TEST(Limits, MemoryIsCountedOverAllModelsAndGivenBack) {
  // Each model's workspace is a little over 6 MiB.
  const std::string file = chain_model(8192);
  const ScopedLimit limit("memory_bytes", 10 << 20);
  for (int turn = 0; turn < 10; ++turn) {
    const Model first = built(file);
    Model second;
    EXPECT_THAT(build(second, file), Fails(kLiteMemoryFailed, "'memory_bytes'"));
  }
  Model model = built(chain_model(1));
  EXPECT_THAT(model.Resize(model.GetInputs(), {{16384, kRotationSize}}), Fails(kLiteMemoryFailed, "'memory_bytes'"));
  EXPECT_EQ(run(model, chain_values(1)), chain_values(1, 4));
}

}  // namespace
}  // namespace sporeling::test
