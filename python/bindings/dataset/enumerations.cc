#include "transform.h"

namespace sporeling::python {
namespace {

template <typename Enumeration>
void add_enumeration(nb::module_& module, const char* name,
                     std::initializer_list<std::pair<const char*, Enumeration>> values) {
  nb::enum_<Enumeration> type(module, name);
  for (const auto& [label, value] : values) type.value(label, value);
}

}  // namespace

void bind_enumerations(nb::module_& module) {
  using namespace ds;
  add_enumeration<AutoAugmentPolicy>(module, "AutoAugmentPolicy",
                                     {{"IMAGENET", AutoAugmentPolicy::kImageNet},
                                      {"CIFAR10", AutoAugmentPolicy::kCifar10},
                                      {"SVHN", AutoAugmentPolicy::kSVHN}});
  add_enumeration<BorderType>(module, "BorderType",
                              {{"CONSTANT", BorderType::kConstant},
                               {"EDGE", BorderType::kEdge},
                               {"REFLECT", BorderType::kReflect},
                               {"SYMMETRIC", BorderType::kSymmetric}});
  add_enumeration<ConvertMode>(
      module, "ConvertMode",
      {{"COLOR_BGR2BGRA", ConvertMode::COLOR_BGR2BGRA},   {"COLOR_RGB2RGBA", ConvertMode::COLOR_RGB2RGBA},
       {"COLOR_BGRA2BGR", ConvertMode::COLOR_BGRA2BGR},   {"COLOR_RGBA2RGB", ConvertMode::COLOR_RGBA2RGB},
       {"COLOR_BGR2RGBA", ConvertMode::COLOR_BGR2RGBA},   {"COLOR_RGB2BGRA", ConvertMode::COLOR_RGB2BGRA},
       {"COLOR_RGBA2BGR", ConvertMode::COLOR_RGBA2BGR},   {"COLOR_BGRA2RGB", ConvertMode::COLOR_BGRA2RGB},
       {"COLOR_BGR2RGB", ConvertMode::COLOR_BGR2RGB},     {"COLOR_RGB2BGR", ConvertMode::COLOR_RGB2BGR},
       {"COLOR_BGRA2RGBA", ConvertMode::COLOR_BGRA2RGBA}, {"COLOR_RGBA2BGRA", ConvertMode::COLOR_RGBA2BGRA},
       {"COLOR_BGR2GRAY", ConvertMode::COLOR_BGR2GRAY},   {"COLOR_RGB2GRAY", ConvertMode::COLOR_RGB2GRAY},
       {"COLOR_GRAY2BGR", ConvertMode::COLOR_GRAY2BGR},   {"COLOR_GRAY2RGB", ConvertMode::COLOR_GRAY2RGB},
       {"COLOR_GRAY2BGRA", ConvertMode::COLOR_GRAY2BGRA}, {"COLOR_GRAY2RGBA", ConvertMode::COLOR_GRAY2RGBA},
       {"COLOR_BGRA2GRAY", ConvertMode::COLOR_BGRA2GRAY}, {"COLOR_RGBA2GRAY", ConvertMode::COLOR_RGBA2GRAY}});
  add_enumeration<DensityFunction>(
      module, "DensityFunction",
      {{"TPDF", DensityFunction::kTPDF}, {"RPDF", DensityFunction::kRPDF}, {"GPDF", DensityFunction::kGPDF}});
  add_enumeration<FixRotationAngle>(module, "FixRotationAngle",
                                    {{"DEGREE_0", FixRotationAngle::k0Degree},
                                     {"DEGREE_0_AND_MIRROR", FixRotationAngle::k0DegreeAndMirror},
                                     {"DEGREE_180", FixRotationAngle::k180Degree},
                                     {"DEGREE_180_AND_MIRROR", FixRotationAngle::k180DegreeAndMirror},
                                     {"DEGREE_90_AND_MIRROR", FixRotationAngle::k90DegreeAndMirror},
                                     {"DEGREE_90", FixRotationAngle::k90Degree},
                                     {"DEGREE_270_AND_MIRROR", FixRotationAngle::k270DegreeAndMirror},
                                     {"DEGREE_270", FixRotationAngle::k270Degree}});
  add_enumeration<ImageBatchFormat>(module, "ImageBatchFormat",
                                    {{"NHWC", ImageBatchFormat::kNHWC}, {"NCHW", ImageBatchFormat::kNCHW}});
  add_enumeration<ImageReadMode>(module, "ImageReadMode",
                                 {{"UNCHANGED", ImageReadMode::kUNCHANGED},
                                  {"GRAYSCALE", ImageReadMode::kGRAYSCALE},
                                  {"COLOR", ImageReadMode::kCOLOR}});
  add_enumeration<InterpolationMode>(module, "InterpolationMode",
                                     {{"LINEAR", InterpolationMode::kLinear},
                                      {"NEAREST_NEIGHBOUR", InterpolationMode::kNearestNeighbour},
                                      {"CUBIC", InterpolationMode::kCubic},
                                      {"AREA", InterpolationMode::kArea},
                                      {"CUBIC_PIL", InterpolationMode::kCubicPil},
                                      {"LINEAR_PIL", InterpolationMode::kLinearPil}});
  add_enumeration<MelType>(module, "MelType", {{"HTK", MelType::kHtk}, {"SLANEY", MelType::kSlaney}});
  add_enumeration<NormalizeForm>(module, "NormalizeForm",
                                 {{"NONE", NormalizeForm::kNone},
                                  {"NFC", NormalizeForm::kNfc},
                                  {"NFKC", NormalizeForm::kNfkc},
                                  {"NFD", NormalizeForm::kNfd},
                                  {"NFKD", NormalizeForm::kNfkd}});
  add_enumeration<NormMode>(module, "NormMode", {{"NONE", NormMode::kNone}, {"ORTHO", NormMode::kOrtho}});
  add_enumeration<NormType>(module, "NormType", {{"NONE", NormType::kNone}, {"SLANEY", NormType::kSlaney}});
  add_enumeration<RelationalOp>(module, "RelationalOp",
                                {{"EQUAL", RelationalOp::kEqual},
                                 {"NOT_EQUAL", RelationalOp::kNotEqual},
                                 {"LESS", RelationalOp::kLess},
                                 {"LESS_EQUAL", RelationalOp::kLessEqual},
                                 {"GREATER", RelationalOp::kGreater},
                                 {"GREATER_EQUAL", RelationalOp::kGreaterEqual}});
  add_enumeration<ResampleMethod>(
      module, "ResampleMethod",
      {{"SINC_INTERPOLATION", ResampleMethod::kSincInterpolation}, {"KAISER_WINDOW", ResampleMethod::kKaiserWindow}});
  add_enumeration<ScaleType>(module, "ScaleType", {{"MAGNITUDE", ScaleType::kMagnitude}, {"POWER", ScaleType::kPower}});
  add_enumeration<SliceMode>(module, "SliceMode", {{"PAD", SliceMode::kPad}, {"DROP", SliceMode::kDrop}});
  add_enumeration<SPieceTokenizerOutType>(
      module, "SPieceTokenizerOutType",
      {{"STRING", SPieceTokenizerOutType::kString}, {"INT", SPieceTokenizerOutType::kInt}});
  add_enumeration<WindowType>(module, "WindowType",
                              {{"BARTLETT", WindowType::kBartlett},
                               {"BLACKMAN", WindowType::kBlackman},
                               {"HAMMING", WindowType::kHamming},
                               {"HANN", WindowType::kHann},
                               {"KAISER", WindowType::kKaiser}});
}

}  // namespace sporeling::python
