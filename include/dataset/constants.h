#pragma once

#include <cstdint>
#include <limits>

#include "include/api/visible.h"

#define DATASET_API MS_API

namespace mindspore {
namespace dataset {

using uchar = unsigned char;
using dsize_t = int64_t;
using row_id_type = int64_t;

enum class AutoAugmentPolicy { kImageNet = 0, kCifar10 = 1, kSVHN = 2 };

/// What lies beyond the edge of `abc`: a fill value, `cc`, `ba` or `cb`.
enum class BorderType { kConstant = 0, kEdge = 1, kReflect = 2, kSymmetric = 3 };

enum class ConvertMode {
  COLOR_BGR2BGRA = 0,
  COLOR_RGB2RGBA = 0,
  COLOR_BGRA2BGR = 1,
  COLOR_RGBA2RGB = 1,
  COLOR_BGR2RGBA = 2,
  COLOR_RGB2BGRA = 2,
  COLOR_RGBA2BGR = 3,
  COLOR_BGRA2RGB = 3,
  COLOR_BGR2RGB = 4,
  COLOR_RGB2BGR = 4,
  COLOR_BGRA2RGBA = 5,
  COLOR_RGBA2BGRA = 5,
  COLOR_BGR2GRAY = 6,
  COLOR_RGB2GRAY = 7,
  COLOR_GRAY2BGR = 8,
  COLOR_GRAY2RGB = 8,
  COLOR_GRAY2BGRA = 9,
  COLOR_GRAY2RGBA = 9,
  COLOR_BGRA2GRAY = 10,
  COLOR_RGBA2GRAY = 11
};

enum DensityFunction { kTPDF = 0, kRPDF = 1, kGPDF = 2 };  ///< Triangular, rectangular and Gaussian.

/// What a pipeline does with a sample that cannot be read or transformed.
enum class ErrorSamplesMode {
  kReturn = 0,   ///< `GetNextRow` fails, and names the file. The next call goes on.
  kReplace = 1,  ///< The good sample before it takes its place, or the first good one if there is none.
  kSkip = 2
};

/// EXIF's orientations.
enum class FixRotationAngle {
  k0Degree = 1,
  k0DegreeAndMirror = 2,
  k180Degree = 3,
  k180DegreeAndMirror = 4,
  k90DegreeAndMirror = 5,
  k90Degree = 6,
  k270DegreeAndMirror = 7,
  k270Degree = 8
};

enum class ImageBatchFormat { kNHWC = 0, kNCHW = 1 };
enum class ImageFormat { HWC = 0, CHW = 1, HW = 2 };

enum class ImageReadMode {
  kUNCHANGED = 0,  ///< Grey, RGB or RGBA, of 8 or 16 bits, as stored: EXIF orientation is not applied.
  kGRAYSCALE = 1,  ///< One uint8 channel, turned upright.
  kCOLOR = 2       ///< Three uint8 channels, turned upright.
};

/// The first four are OpenCV's. The others are Pillow's, which antialias, and serve for resizing only.
enum class InterpolationMode {
  kLinear = 0,
  kNearestNeighbour = 1,
  kCubic = 2,
  kArea = 3,
  kCubicPil = 4,
  kLinearPil = 5
};

/// Only `kCpu` runs transforms.
enum class MapTargetDevice { kCpu = 0, kGpu = 1, kAscend310 = 2, kAscend910B = 3, kInvalid = 100 };

enum class MelType { kHtk = 0, kSlaney = 1 };
enum class NormalizeForm { kNone = 0, kNfc = 1, kNfkc = 2, kNfd = 3, kNfkd = 4 };
enum class NormMode { kNone = 0, kOrtho = 1 };
enum class NormType { kNone = 0, kSlaney = 1 };

enum class RelationalOp { kEqual = 0, kNotEqual = 1, kLess = 2, kLessEqual = 3, kGreater = 4, kGreaterEqual = 5 };

enum class ResampleMethod { kSincInterpolation = 0, kKaiserWindow = 1 };
enum class ScaleType { kMagnitude = 0, kPower = 1 };
enum class SentencePieceModel { kUnigram = 0, kBpe = 1, kChar = 2, kWord = 3 };

/// A source that reads a list of files may shuffle only the files, or only within each. Every other mode but `kFalse`
/// shuffles fully.
enum class ShuffleMode { kFalse = 0, kFiles = 1, kGlobal = 2, kInfile = 3, kPartial = 4, kAdaptive = 5 };

enum class SliceMode { kPad = 0, kDrop = 1 };
enum class SPieceTokenizerLoadType { kFile = 0, kModel = 1 };
enum class SPieceTokenizerOutType { kString = 0, kInt = 1 };
enum class WindowType { kBartlett = 0, kBlackman = 1, kHamming = 2, kHann = 3, kKaiser = 4 };

inline bool BitTest(uint32_t bits, uint32_t bit_mask) { return (bits & bit_mask) == bit_mask; }

inline void BitSet(uint32_t* bits, uint32_t bit_mask) {
  if (bits != nullptr) *bits |= bit_mask;
}

inline void BitClear(uint32_t* bits, uint32_t bit_mask) {
  if (bits != nullptr) *bits &= ~bit_mask;
}

constexpr int64_t kDeMaxDim = std::numeric_limits<int64_t>::max();
constexpr int64_t kDeMaxFreq = kDeMaxDim;
constexpr int64_t kDeMaxTopk = kDeMaxDim;
constexpr int32_t kDeMaxRank = std::numeric_limits<int32_t>::max();

}  // namespace dataset
}  // namespace mindspore
