import enum
import os
from collections.abc import Sequence
from typing import Any, overload

import numpy.typing

import sporeling.dataset

def read_image(
    filename: str | os.PathLike[str], mode: sporeling.dataset.ImageReadMode = sporeling.dataset.ImageReadMode.UNCHANGED
) -> numpy.typing.NDArray[Any]: ...
def encode_jpeg(image: numpy.typing.ArrayLike, quality: int = 75) -> bytes: ...
def encode_png(image: numpy.typing.ArrayLike, compression_level: int = 6) -> bytes: ...

class Rounding(enum.Enum):
    DOWN = 0

    TO_EVEN = 1

class Affine(sporeling.dataset.Transform):
    def __init__(
        self,
        degrees: float,
        translation: float | Sequence[float] = [0.0, 0.0],
        scale: float = 0.0,
        shear: float | Sequence[float] = [0.0, 0.0],
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.NEAREST_NEIGHBOUR,
        fill_value: int | Sequence[int] = [0, 0, 0],
    ) -> None: ...

class CenterCrop(sporeling.dataset.Transform):
    def __init__(self, size: int | Sequence[int], rounding: Rounding = Rounding.DOWN) -> None: ...

class Crop(sporeling.dataset.Transform):
    def __init__(self, coordinates: int | Sequence[int], size: int | Sequence[int]) -> None: ...

class Decode(sporeling.dataset.Transform):
    def __init__(self, rgb: bool = True) -> None: ...

class GaussianBlur(sporeling.dataset.Transform):
    def __init__(self, kernel_size: int | Sequence[int], sigma: float | Sequence[float] = [0.0, 0.0]) -> None: ...

class HWC2CHW(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class Normalize(sporeling.dataset.Transform):
    def __init__(self, mean: float | Sequence[float], std: float | Sequence[float], is_hwc: bool = True) -> None: ...

class Pad(sporeling.dataset.Transform):
    def __init__(
        self,
        padding: int | Sequence[int],
        fill_value: int | Sequence[int] = [0],
        padding_mode: sporeling.dataset.BorderType = sporeling.dataset.BorderType.CONSTANT,
    ) -> None: ...

class RandomAffine(sporeling.dataset.Transform):
    def __init__(
        self,
        degrees: float | Sequence[float],
        translate_range: float | Sequence[float] = [0.0, 0.0, 0.0, 0.0],
        scale_range: float | Sequence[float] = [1.0, 1.0],
        shear_ranges: float | Sequence[float] = [0.0, 0.0, 0.0, 0.0],
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.NEAREST_NEIGHBOUR,
        fill_value: int | Sequence[int] = [0, 0, 0],
    ) -> None: ...

class Rescale(sporeling.dataset.Transform):
    def __init__(self, rescale: float, shift: float) -> None: ...

class Resize(sporeling.dataset.Transform):
    def __init__(
        self,
        size: int | Sequence[int],
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.LINEAR,
    ) -> None: ...

class ResizePreserveAR(sporeling.dataset.Transform):
    def __init__(self, height: int, width: int, img_orientation: int = 0) -> None: ...

class RGB2BGR(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class RGB2GRAY(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class SwapRedBlue(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class AdjustBrightness(sporeling.dataset.Transform):
    def __init__(self, brightness_factor: float) -> None: ...

class AdjustContrast(sporeling.dataset.Transform):
    def __init__(self, contrast_factor: float) -> None: ...

class AdjustGamma(sporeling.dataset.Transform):
    def __init__(self, gamma: float, gain: float = 1.0) -> None: ...

class AdjustHue(sporeling.dataset.Transform):
    def __init__(self, hue_factor: float) -> None: ...

class AdjustSaturation(sporeling.dataset.Transform):
    def __init__(self, saturation_factor: float) -> None: ...

class AdjustSharpness(sporeling.dataset.Transform):
    def __init__(self, sharpness_factor: float) -> None: ...

class AutoContrast(sporeling.dataset.Transform):
    def __init__(self, cutoff: float = 0.0, ignore: int | Sequence[int] = []) -> None: ...

class ConvertColor(sporeling.dataset.Transform):
    def __init__(self, convert_mode: sporeling.dataset.ConvertMode) -> None: ...

class Equalize(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class Invert(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class Posterize(sporeling.dataset.Transform):
    def __init__(self, bits: int) -> None: ...

class RGBA2BGR(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class RGBA2RGB(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class Solarize(sporeling.dataset.Transform):
    def __init__(self, threshold: float | Sequence[float]) -> None: ...

class RandomAdjustSharpness(sporeling.dataset.Transform):
    def __init__(self, degree: float, prob: float = 0.5) -> None: ...

class RandomAutoContrast(sporeling.dataset.Transform):
    def __init__(self, cutoff: float = 0.0, ignore: int | Sequence[int] = [], prob: float = 0.5) -> None: ...

class RandomColor(sporeling.dataset.Transform):
    def __init__(self, t_lb: float, t_ub: float) -> None: ...

class RandomColorAdjust(sporeling.dataset.Transform):
    def __init__(
        self,
        brightness: float | Sequence[float] = [1.0, 1.0],
        contrast: float | Sequence[float] = [1.0, 1.0],
        saturation: float | Sequence[float] = [1.0, 1.0],
        hue: float | Sequence[float] = [0.0, 0.0],
    ) -> None: ...

class RandomEqualize(sporeling.dataset.Transform):
    def __init__(self, prob: float = 0.5) -> None: ...

class RandomInvert(sporeling.dataset.Transform):
    def __init__(self, prob: float = 0.5) -> None: ...

class RandomLighting(sporeling.dataset.Transform):
    def __init__(self, alpha: float = 0.05) -> None: ...

class RandomPosterize(sporeling.dataset.Transform):
    def __init__(self, bit_range: int | Sequence[int] = [4, 8]) -> None: ...

class RandomSharpness(sporeling.dataset.Transform):
    def __init__(self, degrees: float | Sequence[float] = [0.1, 1.9]) -> None: ...

class RandomSolarize(sporeling.dataset.Transform):
    def __init__(self, threshold: int | Sequence[int] = [0, 255]) -> None: ...

class CutOut(sporeling.dataset.Transform):
    def __init__(self, length: int, num_patches: int = 1, is_hwc: bool = True) -> None: ...

class Erase(sporeling.dataset.Transform):
    def __init__(
        self,
        top: int,
        left: int,
        height: int,
        width: int,
        value: float | Sequence[float] = [0.0, 0.0, 0.0],
        inplace: bool = False,
    ) -> None: ...

class HorizontalFlip(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class PadToSize(sporeling.dataset.Transform):
    def __init__(
        self,
        size: int | Sequence[int],
        offset: int | Sequence[int] = [],
        fill_value: int | Sequence[int] = [0],
        padding_mode: sporeling.dataset.BorderType = sporeling.dataset.BorderType.CONSTANT,
    ) -> None: ...

class Perspective(sporeling.dataset.Transform):
    def __init__(
        self,
        start_points: Sequence[Sequence[int]],
        end_points: Sequence[Sequence[int]],
        interpolation: sporeling.dataset.InterpolationMode,
    ) -> None: ...

class ResizedCrop(sporeling.dataset.Transform):
    def __init__(
        self,
        top: int,
        left: int,
        height: int,
        width: int,
        size: int | Sequence[int],
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.LINEAR,
    ) -> None: ...

class SlicePatches(sporeling.dataset.Transform):
    def __init__(
        self,
        num_height: int = 1,
        num_width: int = 1,
        slice_mode: sporeling.dataset.SliceMode = sporeling.dataset.SliceMode.PAD,
        fill_value: int = 0,
    ) -> None: ...

class VerticalFlip(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class RandomCrop(sporeling.dataset.Transform):
    def __init__(
        self,
        size: int | Sequence[int],
        padding: int | Sequence[int] = [0, 0, 0, 0],
        pad_if_needed: bool = False,
        fill_value: int | Sequence[int] = [0, 0, 0],
        padding_mode: sporeling.dataset.BorderType = sporeling.dataset.BorderType.CONSTANT,
    ) -> None: ...

class RandomCropDecodeResize(sporeling.dataset.Transform):
    def __init__(
        self,
        size: int | Sequence[int],
        scale: float | Sequence[float] = [0.08, 1.0],
        ratio: float | Sequence[float] = [0.75, 1.3333333333333333],
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.LINEAR,
        max_attempts: int = 10,
    ) -> None: ...

class RandomHorizontalFlip(sporeling.dataset.Transform):
    def __init__(self, prob: float = 0.5) -> None: ...

class RandomResize(sporeling.dataset.Transform):
    def __init__(self, size: int | Sequence[int]) -> None: ...

class RandomResizedCrop(sporeling.dataset.Transform):
    def __init__(
        self,
        size: int | Sequence[int],
        scale: float | Sequence[float] = [0.08, 1.0],
        ratio: float | Sequence[float] = [0.75, 1.3333333333333333],
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.LINEAR,
        max_attempts: int = 10,
    ) -> None: ...

class RandomRotation(sporeling.dataset.Transform):
    def __init__(
        self,
        degrees: float | Sequence[float],
        resample: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.NEAREST_NEIGHBOUR,
        expand: bool = False,
        center: float | Sequence[float] = [],
        fill_value: int | Sequence[int] = [0, 0, 0],
    ) -> None: ...

class RandomVerticalFlip(sporeling.dataset.Transform):
    def __init__(self, prob: float = 0.5) -> None: ...

class BoundingBoxAugment(sporeling.dataset.Transform):
    def __init__(self, transform: sporeling.dataset.Transform, ratio: float = 0.3) -> None: ...

class RandomCropWithBBox(sporeling.dataset.Transform):
    def __init__(
        self,
        size: int | Sequence[int],
        padding: int | Sequence[int] = [0, 0, 0, 0],
        pad_if_needed: bool = False,
        fill_value: int | Sequence[int] = [0, 0, 0],
        padding_mode: sporeling.dataset.BorderType = sporeling.dataset.BorderType.CONSTANT,
    ) -> None: ...

class RandomHorizontalFlipWithBBox(sporeling.dataset.Transform):
    def __init__(self, prob: float = 0.5) -> None: ...

class RandomResizeWithBBox(sporeling.dataset.Transform):
    def __init__(self, size: int | Sequence[int]) -> None: ...

class RandomResizedCropWithBBox(sporeling.dataset.Transform):
    def __init__(
        self,
        size: int | Sequence[int],
        scale: float | Sequence[float] = [0.08, 1.0],
        ratio: float | Sequence[float] = [0.75, 1.3333333333333333],
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.LINEAR,
        max_attempts: int = 10,
    ) -> None: ...

class RandomVerticalFlipWithBBox(sporeling.dataset.Transform):
    def __init__(self, prob: float = 0.5) -> None: ...

class ResizeWithBBox(sporeling.dataset.Transform):
    def __init__(
        self,
        size: int | Sequence[int],
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.LINEAR,
    ) -> None: ...

class AutoAugment(sporeling.dataset.Transform):
    def __init__(
        self,
        policy: sporeling.dataset.AutoAugmentPolicy = sporeling.dataset.AutoAugmentPolicy.IMAGENET,
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.NEAREST_NEIGHBOUR,
        fill_value: int | Sequence[int] = [0, 0, 0],
    ) -> None: ...

class RandAugment(sporeling.dataset.Transform):
    def __init__(
        self,
        num_ops: int = 2,
        magnitude: int = 9,
        num_magnitude_bins: int = 31,
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.NEAREST_NEIGHBOUR,
        fill_value: int | Sequence[int] = [0, 0, 0],
    ) -> None: ...

class TrivialAugmentWide(sporeling.dataset.Transform):
    def __init__(
        self,
        num_magnitude_bins: int = 31,
        interpolation: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.NEAREST_NEIGHBOUR,
        fill_value: int | Sequence[int] = [0, 0, 0],
    ) -> None: ...

class UniformAugment(sporeling.dataset.Transform):
    def __init__(self, transforms: Sequence[sporeling.dataset.Transform], num_ops: int = 2) -> None: ...

class CutMixBatch(sporeling.dataset.Transform):
    def __init__(
        self, image_batch_format: sporeling.dataset.ImageBatchFormat, alpha: float = 1.0, prob: float = 1.0
    ) -> None: ...

class MixUpBatch(sporeling.dataset.Transform):
    def __init__(self, alpha: float = 1.0) -> None: ...

class NormalizePad(sporeling.dataset.Transform):
    def __init__(
        self, mean: float | Sequence[float], std: float | Sequence[float], dtype: str = "float32", is_hwc: bool = True
    ) -> None: ...

class ToTensor(sporeling.dataset.Transform):
    def __init__(self, output_type: numpy.typing.DTypeLike = "float32") -> None: ...

class Rotate(sporeling.dataset.Transform):
    @overload
    def __init__(self, angle_id: sporeling.dataset.FixRotationAngle) -> None: ...
    @overload
    def __init__(
        self,
        degrees: float,
        resample: sporeling.dataset.InterpolationMode = sporeling.dataset.InterpolationMode.NEAREST_NEIGHBOUR,
        expand: bool = False,
        center: float | Sequence[float] = [],
        fill_value: int | Sequence[int] = [0, 0, 0],
    ) -> None: ...

class RandomSelectSubpolicy(sporeling.dataset.Transform):
    def __init__(self, policy: Sequence[Sequence[tuple[sporeling.dataset.Transform, float]]]) -> None: ...
