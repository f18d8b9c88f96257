import os
from collections.abc import Sequence
from typing import Any

import numpy.typing

import sporeling.dataset

def read_audio(filename: str | os.PathLike[str]) -> tuple[numpy.typing.NDArray[Any], int]:
    """The waveform and the sample rate of a WAV or FLAC file."""

class LFilter(sporeling.dataset.Transform):
    def __init__(
        self, a_coeffs: float | Sequence[float], b_coeffs: float | Sequence[float], clamp: bool = True
    ) -> None: ...

class Biquad(sporeling.dataset.Transform):
    def __init__(self, b0: float, b1: float, b2: float, a0: float, a1: float, a2: float) -> None: ...

class AllpassBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707) -> None: ...

class BandBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707, noise: bool = False) -> None: ...

class BandpassBiquad(sporeling.dataset.Transform):
    def __init__(
        self, sample_rate: int, central_freq: float, Q: float = 0.707, const_skirt_gain: bool = False
    ) -> None: ...

class BandrejectBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707) -> None: ...

class BassBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int, gain: float, central_freq: float = 100.0, Q: float = 0.707) -> None: ...

class DeemphBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int) -> None: ...

class EqualizerBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int, center_freq: float, gain: float, Q: float = 0.707) -> None: ...

class HighpassBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int, cutoff_freq: float, Q: float = 0.707) -> None: ...

class LowpassBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int, cutoff_freq: float, Q: float = 0.707) -> None: ...

class RiaaBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int) -> None: ...

class TrebleBiquad(sporeling.dataset.Transform):
    def __init__(self, sample_rate: int, gain: float, central_freq: float = 3000.0, Q: float = 0.707) -> None: ...

class Spectrogram(sporeling.dataset.Transform):
    def __init__(
        self,
        n_fft: int = 400,
        win_length: int = 0,
        hop_length: int = 0,
        pad: int = 0,
        window: sporeling.dataset.WindowType = sporeling.dataset.WindowType.HANN,
        power: float = 2.0,
        normalized: bool = False,
        center: bool = True,
        pad_mode: sporeling.dataset.BorderType = sporeling.dataset.BorderType.REFLECT,
        onesided: bool = True,
    ) -> None: ...

class MelScale(sporeling.dataset.Transform):
    def __init__(
        self,
        n_mels: int = 128,
        sample_rate: int = 16000,
        f_min: float = 0.0,
        f_max: float = 0.0,
        n_stft: int = 201,
        norm: sporeling.dataset.NormType = sporeling.dataset.NormType.NONE,
        mel_type: sporeling.dataset.MelType = sporeling.dataset.MelType.HTK,
    ) -> None: ...

class MelSpectrogram(sporeling.dataset.Transform):
    def __init__(
        self,
        sample_rate: int = 16000,
        n_fft: int = 400,
        win_length: int = 0,
        hop_length: int = 0,
        f_min: float = 0.0,
        f_max: float = 0.0,
        pad: int = 0,
        n_mels: int = 128,
        window: sporeling.dataset.WindowType = sporeling.dataset.WindowType.HANN,
        power: float = 2.0,
        normalized: bool = False,
        center: bool = True,
        pad_mode: sporeling.dataset.BorderType = sporeling.dataset.BorderType.REFLECT,
        onesided: bool = True,
        norm: sporeling.dataset.NormType = sporeling.dataset.NormType.NONE,
        mel_scale: sporeling.dataset.MelType = sporeling.dataset.MelType.HTK,
    ) -> None: ...

class MFCC(sporeling.dataset.Transform):
    def __init__(
        self,
        sample_rate: int = 16000,
        n_mfcc: int = 40,
        dct_type: int = 2,
        norm: sporeling.dataset.NormMode = sporeling.dataset.NormMode.ORTHO,
        log_mels: bool = False,
        n_fft: int = 400,
        win_length: int = 0,
        hop_length: int = 0,
        f_min: float = 0.0,
        f_max: float = 0.0,
        pad: int = 0,
        n_mels: int = 128,
        window: sporeling.dataset.WindowType = sporeling.dataset.WindowType.HANN,
        power: float = 2.0,
        normalized: bool = False,
        center: bool = True,
        pad_mode: sporeling.dataset.BorderType = sporeling.dataset.BorderType.REFLECT,
        onesided: bool = True,
        norm_mel: sporeling.dataset.NormType = sporeling.dataset.NormType.NONE,
        mel_scale: sporeling.dataset.MelType = sporeling.dataset.MelType.HTK,
    ) -> None: ...

class AmplitudeToDB(sporeling.dataset.Transform):
    def __init__(
        self,
        stype: sporeling.dataset.ScaleType = sporeling.dataset.ScaleType.POWER,
        ref_value: float = 1.0,
        amin: float = 1e-10,
        top_db: float = 80.0,
    ) -> None: ...

class ComputeDeltas(sporeling.dataset.Transform):
    def __init__(
        self, win_length: int = 5, pad_mode: sporeling.dataset.BorderType = sporeling.dataset.BorderType.EDGE
    ) -> None: ...

class Resample(sporeling.dataset.Transform):
    def __init__(
        self,
        orig_freq: float = 16000.0,
        new_freq: float = 16000.0,
        resample_method: sporeling.dataset.ResampleMethod = sporeling.dataset.ResampleMethod.SINC_INTERPOLATION,
        lowpass_filter_width: int = 6,
        rolloff: float = 0.99,
        beta: float = 14.769656459379492,
    ) -> None: ...

class MaskAlongAxis(sporeling.dataset.Transform):
    def __init__(self, mask_start: int, mask_width: int, mask_value: float, axis: int) -> None: ...

class MaskAlongAxisIID(sporeling.dataset.Transform):
    def __init__(self, mask_param: int, mask_value: float, axis: int) -> None: ...

class FrequencyMasking(sporeling.dataset.Transform):
    def __init__(
        self, iid_masks: bool = False, frequency_mask_param: int = 0, mask_start: int = 0, mask_value: float = 0.0
    ) -> None: ...

class TimeMasking(sporeling.dataset.Transform):
    def __init__(
        self, iid_masks: bool = False, time_mask_param: int = 0, mask_start: int = 0, mask_value: float = 0.0
    ) -> None: ...

class MuLawEncoding(sporeling.dataset.Transform):
    def __init__(self, quantization_channels: int = 256) -> None: ...

class MuLawDecoding(sporeling.dataset.Transform):
    def __init__(self, quantization_channels: int = 256) -> None: ...

class Dither(sporeling.dataset.Transform):
    def __init__(
        self,
        density_function: sporeling.dataset.DensityFunction = sporeling.dataset.DensityFunction.TPDF,
        noise_shaping: bool = False,
    ) -> None: ...
