// The transforms that MindSpore's Python cannot check, against plain twins that it does check.

#include <set>

#include "data/helpers.h"

namespace mindspore::dataset {
namespace {

using namespace vision;
using transforms::Compose;
using Bytes = std::vector<uint8_t>;
using Outcomes = std::set<Bytes>;

MSTensorVec run(TensorTransform&& transform, const MSTensorVec& inputs) {
  MSTensorVec outputs;
  EXPECT_EQ(Execute(transform)(inputs, &outputs), kSuccess) << LastError();
  return outputs;
}

/// The distinct results of many draws.
Outcomes of(TensorTransform&& transform, const MSTensorVec& inputs = {noise(6, 8)}, int draws = 60) {
  Execute execute(transform);
  Outcomes outcomes;
  for (MSTensorVec outputs; draws-- > 0; outcomes.insert(flat<uint8_t>({outputs})))
    EXPECT_EQ(execute(inputs, &outputs), kSuccess) << LastError();
  return outcomes;
}

Outcomes operator|(Outcomes first, Outcomes second) {
  first.merge(second);
  return first;
}

Outcomes same() { return {values<uint8_t>(noise(6, 8))}; }

MSTensor boxes(const std::vector<float>& fields) {
  return tensor(DataType::kNumberTypeFloat32, {std::ssize(fields) / 4, 4}, fields);
}

TEST_F(Data, AChanceGivesTheTwinOrNothing) {
  EXPECT_EQ(of(RandomHorizontalFlip()), of(HorizontalFlip()) | same());
  EXPECT_EQ(of(RandomVerticalFlip()), of(VerticalFlip()) | same());
  EXPECT_EQ(of(RandomInvert()), of(Invert()) | same());
  EXPECT_EQ(of(RandomEqualize()), of(Equalize()) | same());
  EXPECT_EQ(of(RandomAutoContrast(5)), of(AutoContrast(5)) | same());
  EXPECT_EQ(of(RandomAdjustSharpness(2)), of(AdjustSharpness(2)) | same());
  EXPECT_EQ(of(RandomInvert(0)), same());
  Invert invert;
  HorizontalFlip flip;
  const Outcomes both = of(Compose({invert, flip}));
  EXPECT_EQ(of(transforms::RandomApply({invert, flip})), both | same());
  EXPECT_EQ(of(transforms::RandomChoice({invert, flip})), of(Invert()) | of(HorizontalFlip()));
  EXPECT_EQ(of(UniformAugment({invert, flip})), both | of(Invert()) | of(HorizontalFlip()) | same());
  EXPECT_EQ(of(RandomSelectSubpolicy({{{&invert, 1.0}, {&flip, 1.0}}, {{&flip, 0.0}}})), both | same());
}

TEST_F(Data, ARangeGivesTheTwinsWithinIt) {
  EXPECT_EQ(of(RandomPosterize({2, 3})), of(Posterize(2)) | of(Posterize(3)));
  EXPECT_EQ(of(RandomSolarize({90, 90})), of(Solarize({90, 90})));
  EXPECT_EQ(of(RandomColor(0.5, 0.5)), of(AdjustSaturation(0.5)));
  EXPECT_EQ(of(RandomSharpness({2, 2})), of(AdjustSharpness(2)));
  EXPECT_EQ(of(RandomColorAdjust({1, 1}, {0.5, 0.5})), of(AdjustContrast(0.5)));
  EXPECT_EQ(of(RandomLighting(0)), same());
  EXPECT_EQ(of(RandomRotation({30, 30})), of(Rotate(30)));
  EXPECT_EQ(of(RandomAffine({30, 30}, {0.25, 0.25}, {2, 2}, {0, 0, 9, 9})), of(Affine(30, {0.25, 0}, 2, {0, 9})));
  EXPECT_EQ(of(RandomCrop({5, 8})), of(Crop({0, 0}, {5, 8})) | of(Crop({1, 0}, {5, 8})));
  EXPECT_EQ(of(RandomCrop({7, 8}, {0}, true)), of(Pad({0, 1, 0, 0})) | of(Pad({0, 0, 0, 1})));
  EXPECT_EQ(of(RandomResizedCrop({3}, {0.75, 0.75}, {1, 1})),
            of(ResizedCrop(0, 0, 6, 6, {3})) | of(ResizedCrop(0, 1, 6, 6, {3})) | of(ResizedCrop(0, 2, 6, 6, {3})));
  Outcomes resized;
  for (int mode = 0; mode < 4; ++mode) resized = resized | of(Resize({4}, static_cast<InterpolationMode>(mode)));
  EXPECT_EQ(of(RandomResize({4})), resized);
  MSTensor png;
  ASSERT_EQ(EncodePng(noise(6, 8), &png), kSuccess);
  EXPECT_EQ(of(RandomCropDecodeResize({3}, {0.75, 0.75}, {1, 1}), {png}),
            of(RandomResizedCrop({3}, {0.75, 0.75}, {1, 1})));
  EXPECT_EQ(of(Decode(false), {png}), of(SwapRedBlue()));
  EXPECT_EQ(of(CutOut(1), {noise(1, 1)}), (Outcomes{values<uint8_t>(noise(1, 1)), Bytes(3)}));
}

TEST_F(Data, NamedConversionsAreConvertColors) {
  const MSTensorVec rgba = run(ConvertColor(ConvertMode::COLOR_RGB2RGBA), {noise(6, 8)});
  EXPECT_EQ(of(RGB2GRAY()), of(ConvertColor(ConvertMode::COLOR_RGB2GRAY)));
  EXPECT_EQ(of(RGB2BGR()), of(ConvertColor(ConvertMode::COLOR_RGB2BGR)));
  EXPECT_EQ(of(RGBA2BGR(), rgba), of(RGB2BGR()));
  EXPECT_EQ(of(RGBA2RGB(), rgba), same());
  EXPECT_EQ(of(Rotate(FixRotationAngle::k90Degree)), of(Rotate(-90, InterpolationMode::kNearestNeighbour, true)));
}

TEST_F(Data, ALetterboxHasTheUprightImageInItsMiddle) {
  for (int orientation = 1; orientation <= 8; ++orientation) {
    Rotate turn(static_cast<FixRotationAngle>(orientation));
    PadToSize pad({8, 8});
    Rescale to_float(1, 0);
    const MSTensorVec fitted = run(ResizePreserveAR(8, 8, orientation), {noise(6, 8)});
    EXPECT_EQ(values<float>(fitted.at(0)), values<float>(run(Compose({turn, pad, to_float}), {noise(6, 8)}).at(0)));
  }
  const MSTensorVec halved = run(ResizePreserveAR(5, 4), {noise(6, 8)});
  EXPECT_THAT(flat<float>({{halved.at(1), halved.at(2)}}), ElementsAre(0.5, 0, 1, 2, 0, 0, 0, 2, -2));
}

TEST_F(Data, PoliciesAtNoStrengthLeaveTheChangesThatHaveNone) {
  const Outcomes expected = same() | of(AutoContrast()) | of(Equalize()) | of(Solarize({255, 255}));
  EXPECT_EQ(of(RandAugment(1, 0), {noise(6, 8)}, 200), expected);
  EXPECT_THAT(of(TrivialAugmentWide(2), {noise(6, 8)}, 600),
              testing::IsSupersetOf(expected | of(Rotate(135)) | of(Posterize(2)) | of(AdjustBrightness(1.99F))));
  EXPECT_THAT(of(AutoAugment(AutoAugmentPolicy::kSVHN), {noise(6, 8)}, 600),
              testing::IsSupersetOf(of(Invert()) | of(Equalize()) | of(Rotate(10))));
}

TEST_F(Data, ColumnsShareADraw) {
  for (const Bytes& pair : of(RandomCrop({2}), {noise(6, 8), noise(6, 8)}))
    EXPECT_TRUE(std::equal(pair.begin(), pair.begin() + 12, pair.begin() + 12));
}

TEST_F(Data, BoxesFollowTheirImage) {
  const MSTensorVec scene = {noise(6, 8), boxes({0, 1, 0.5, 2, 2, 1, 6, 4})};
  EXPECT_THAT(values<float>(run(RandomCropWithBBox({8, 9}, {1, 2, 0, 0}), scene).at(1)),
              ElementsAre(1, 3, 0.5, 2, 3, 3, 6, 4));
  EXPECT_THAT(values<float>(run(RandomResizeWithBBox({12}), scene).at(1)), ElementsAre(0, 2, 1, 4, 4, 2, 12, 8));
  // No crop can be twice the image, so it is the middle square.
  EXPECT_THAT(values<float>(run(RandomResizedCropWithBBox({12}, {2, 2}, {1, 1}), scene).at(1)),
              ElementsAre(2, 2, 10, 8));
  const MSTensorVec blanked = run(BoundingBoxAugment(std::make_shared<AdjustBrightness>(0), 1), scene);
  EXPECT_EQ(Outcomes{values<uint8_t>(blanked.at(0))}, of(Erase(1, 2, 4, 6)));
}

TEST_F(Data, MixedLabelsAreTheSharesOfThePixels) {
  std::vector<float> pixels(2 * 64, 1);
  std::fill_n(pixels.begin(), 64, 0);
  const MSTensorVec batch = {tensor(DataType::kNumberTypeFloat32, {2, 8, 8, 1}, pixels),
                             tensor(DataType::kNumberTypeInt32, {2, 2}, Ints{1, 0, 0, 1})};
  for (const Outcomes& outcomes : {of(MixUpBatch(), batch), of(CutMixBatch(ImageBatchFormat::kNHWC), batch)}) {
    EXPECT_GT(outcomes.size(), 10);
    for (const Bytes& outcome : outcomes) {
      const auto* mixed = reinterpret_cast<const float*>(outcome.data());
      EXPECT_NEAR(std::accumulate(mixed, mixed + 64, 0.0) / 64, mixed[129], 1e-6);
    }
  }
}

TEST_F(Data, MasksCompareAcrossSigns) {
  const MSTensor large = tensor(DataType::kNumberTypeUInt64, {2}, std::vector<uint64_t>{0, UINT64_MAX});
  EXPECT_EQ(of(transforms::Mask(RelationalOp::kGreater, scalar(5)), {large}), (Outcomes{{0, 1}}));
  EXPECT_EQ(of(transforms::Mask(RelationalOp::kGreater, scalar(-1)), {large}), (Outcomes{{1, 1}}));
}

TEST_F(Data, AFailureNamesItsCauseAndLeavesTheOutput) {
  const auto failure = [](TensorTransform&& transform, const MSTensor& input) {
    MSTensor output = scalar(5);
    const Status status = Execute(transform)(input, &output);
    EXPECT_THAT(values(output), ElementsAre(5));
    return status.GetErrDescription();
  };
  EXPECT_THAT(failure(Crop({4, 4}, {3}), noise(6, 8)), HasSubstr("does not lie within uint8[6, 8, 3]"));
  EXPECT_THAT(failure(Resize({100000}), noise(6, 8)), HasSubstr("past the limit"));
  EXPECT_THAT(failure(Invert(), scalar(1)), HasSubstr("is not an image"));
  EXPECT_THAT(failure(Invert(), MSTensor(nullptr)), HasSubstr("null"));
  EXPECT_THAT(failure(RandomInvert(NAN), noise(6, 8)), HasSubstr("probability"));
  EXPECT_THAT(failure(transforms::OneHot(3), scalar(3)), HasSubstr("out of range"));
}

}  // namespace
}  // namespace mindspore::dataset
