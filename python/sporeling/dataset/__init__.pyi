"""
Transforms for arrays, images, text and sound. The C++ headers of the same names describe each.
"""

import enum
from typing import Any

import numpy.typing

from sporeling.dataset import audio as audio
from sporeling.dataset import text as text
from sporeling.dataset import transforms as transforms
from sporeling.dataset import vision as vision

class AutoAugmentPolicy(enum.Enum):
    IMAGENET = 0

    CIFAR10 = 1

    SVHN = 2

class BorderType(enum.Enum):
    CONSTANT = 0

    EDGE = 1

    REFLECT = 2

    SYMMETRIC = 3

class ConvertMode(enum.Enum):
    COLOR_BGR2BGRA = 0

    COLOR_RGB2RGBA = 0

    COLOR_BGRA2BGR = 1

    COLOR_RGBA2RGB = 1

    COLOR_BGR2RGBA = 2

    COLOR_RGB2BGRA = 2

    COLOR_RGBA2BGR = 3

    COLOR_BGRA2RGB = 3

    COLOR_BGR2RGB = 4

    COLOR_RGB2BGR = 4

    COLOR_BGRA2RGBA = 5

    COLOR_RGBA2BGRA = 5

    COLOR_BGR2GRAY = 6

    COLOR_RGB2GRAY = 7

    COLOR_GRAY2BGR = 8

    COLOR_GRAY2RGB = 8

    COLOR_GRAY2BGRA = 9

    COLOR_GRAY2RGBA = 9

    COLOR_BGRA2GRAY = 10

    COLOR_RGBA2GRAY = 11

class DensityFunction(enum.Enum):
    TPDF = 0

    RPDF = 1

    GPDF = 2

class FixRotationAngle(enum.Enum):
    DEGREE_0 = 1

    DEGREE_0_AND_MIRROR = 2

    DEGREE_180 = 3

    DEGREE_180_AND_MIRROR = 4

    DEGREE_90_AND_MIRROR = 5

    DEGREE_90 = 6

    DEGREE_270_AND_MIRROR = 7

    DEGREE_270 = 8

class ImageBatchFormat(enum.Enum):
    NHWC = 0

    NCHW = 1

class ImageReadMode(enum.Enum):
    UNCHANGED = 0

    GRAYSCALE = 1

    COLOR = 2

class InterpolationMode(enum.Enum):
    LINEAR = 0

    NEAREST_NEIGHBOUR = 1

    CUBIC = 2

    AREA = 3

    CUBIC_PIL = 4

    LINEAR_PIL = 5

class MelType(enum.Enum):
    HTK = 0

    SLANEY = 1

class NormalizeForm(enum.Enum):
    NONE = 0

    NFC = 1

    NFKC = 2

    NFD = 3

    NFKD = 4

class NormMode(enum.Enum):
    NONE = 0

    ORTHO = 1

class NormType(enum.Enum):
    NONE = 0

    SLANEY = 1

class RelationalOp(enum.Enum):
    EQUAL = 0

    NOT_EQUAL = 1

    LESS = 2

    LESS_EQUAL = 3

    GREATER = 4

    GREATER_EQUAL = 5

class ResampleMethod(enum.Enum):
    SINC_INTERPOLATION = 0

    KAISER_WINDOW = 1

class ScaleType(enum.Enum):
    MAGNITUDE = 0

    POWER = 1

class SliceMode(enum.Enum):
    PAD = 0

    DROP = 1

class SPieceTokenizerOutType(enum.Enum):
    STRING = 0

    INT = 1

class WindowType(enum.Enum):
    BARTLETT = 0

    BLACKMAN = 1

    HAMMING = 2

    HANN = 3

    KAISER = 4

class Transform:
    """Threads may share one, and it pickles."""

    def __call__(self, *columns: numpy.typing.ArrayLike) -> Any:
        """Gives an array, or a tuple of them for several columns."""

    def __reduce__(self) -> tuple[Any, ...]: ...

def set_seed(seed: int) -> None:
    """Fixes the draws of the transforms that are made from now on."""
