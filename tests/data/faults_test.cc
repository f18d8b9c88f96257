#include "data/helpers.h"
#include "support/no_new_threads.h"
#include "support/scoped_limit.h"

namespace mindspore::dataset {
namespace {

TEST_F(Data, TheCoreLibrarysLimitsHoldHereToo) {
  const MSTensor image = noise(6, 8);
  vision::Resize enlarge({1000, 1000});
  MSTensor result;
  for (const char* name : {"image_pixels", "memory_bytes"}) {
    const sporeling::ScopedLimit limit(name, 999'999);
    EXPECT_THAT(Execute(&enlarge)(image, &result).GetErrDescription(),
                HasSubstr(std::string("the limit '") + name + "' of 999999"));
  }
  EXPECT_EQ(Execute(&enlarge)(image, &result), kSuccess);
}

TEST_F(Data, WorkersThatCannotStartAreAnError) {
  const DatasetPointer dataset = numbers(3);
  {
    const sporeling::NoNewThreads refusal;
    Iterator rows;
    MSTensorVec row;
    const Status launched = rows.BuildAndLaunchTree(dataset, 1);
    EXPECT_THAT((launched ? rows.GetNextRow(&row) : launched).GetErrDescription(), HasSubstr("cannot start a thread"));
  }
  EXPECT_THAT(all_of(dataset), ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace mindspore::dataset
