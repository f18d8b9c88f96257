"""The audio transforms against MindSpore's own, which computes in float32."""

import wave

import numpy as np
import pytest

RANDOM = np.random.default_rng(5)
WAVE = RANDOM.uniform(-0.9, 0.9, (2, 700)).astype(np.float32)
POWERS = (RANDOM.uniform(0, 1, (2, 2, 33, 9)) ** 12).astype(np.float32)
WINDOWS = ["BARTLETT", "BLACKMAN", "HAMMING", "HANN", "KAISER"]
BORDERS = ["CONSTANT", "EDGE", "REFLECT", "SYMMETRIC"]


class Member(int):
    """An enumeration's number for us, and its name for MindSpore."""

    def __new__(cls, number, name):
        member = super().__new__(cls, number)
        member.name = name
        return member

    def __repr__(self):
        return self.name


def members(enumeration, names):
    return [Member(number, f"audio.{enumeration}.{name}") for number, name in enumerate(names)]


def cases():
    windows, borders = members("WindowType", WINDOWS), members("BorderType", BORDERS)
    for name in ("Allpass", "Bandreject", "Highpass", "Lowpass"):
        yield f"{name}Biquad", [16000, 1500.0, 0.6], WAVE
    for flag in (False, True):
        yield "BandBiquad", [16000, 1500.0, 0.6, flag], WAVE
        yield "BandpassBiquad", [16000, 1500.0, 0.6, flag], WAVE
        yield "LFilter", [[2.0, 0.4, -0.3, 0.1], [3.0, 1.0, 0.5, -1.0], flag], WAVE
    for name in ("Bass", "Treble"):
        yield f"{name}Biquad", [16000, -5.0, 900.0, 0.6], WAVE
    yield "Biquad", [0.3, 0.2, 0.1, 1.5, -0.4, 0.2], WAVE.astype(np.float64)
    yield "EqualizerBiquad", [16000, 1500.0, 4.0, 0.6], WAVE
    for rate in (44100, 48000):
        yield "DeemphBiquad", [rate], WAVE
    for rate in (44100, 48000, 88200, 96000):
        # MindSpore rounds the coefficients to float32, and with a pole at 0.997 that error grows along the signal.
        yield "RiaaBiquad", [rate], WAVE[:, :100].astype(np.float64) / 4
    for window in windows:
        yield "Spectrogram", [64, 50, 20, 3, window, 2.0, True, True, borders[2], True], WAVE
    for border in borders:
        yield "Spectrogram", [45, 45, 30, 0, windows[3], 1.0, False, True, border, False], WAVE[0]
        yield "ComputeDeltas", [7, border], POWERS
    yield "Spectrogram", [64, 64, 32, 0, windows[3], 0.0, False, False, borders[2], True], WAVE
    for norm in members("NormType", ["NONE", "SLANEY"]):
        for scale in members("MelType", ["HTK", "SLANEY"]):
            yield "MelScale", [8, 16000, 50.0, 7000.0, 33, norm, scale], POWERS
    yield "MelSpectrogram", [8000, 128, 100, 40, 20.0, 3800.0, 2, 12], WAVE
    for scale in members("ScaleType", ["MAGNITUDE", "POWER"]):
        yield "AmplitudeToDB", [scale, 0.5, 1e-8, 60.0], POWERS
    for method in members("ResampleMethod", ["SINC_INTERPOLATION", "KAISER_WINDOW"]):
        for rates in [(44100.0, 16000.0), (8000.0, 12000.0), (8000.0, 8000.0)]:
            yield "Resample", [*rates, method, 6], WAVE
    yield "FrequencyMasking", [False, 5, 3, 7.0], POWERS
    yield "TimeMasking", [False, 2, 6, 7.0], POWERS
    yield "MaskAlongAxis", [2, 3, 9.0, 2], POWERS
    yield "MuLawEncoding", [256], WAVE
    yield "MuLawDecoding", [256], np.arange(256, dtype=np.int32)
    for shapes in (False, True):
        yield "Dither", [Member(0, "DensityFunction.TPDF"), shapes], WAVE.astype(np.float64) / 1000


@pytest.mark.parametrize(
    ("name", "arguments", "signal"), list(cases()), ids=lambda each: each if isinstance(each, str) else ""
)
def test_agrees_with_mindspore(name, arguments, signal, agree):
    agree(name, arguments, f"{name}(*{arguments})", signal, tolerance=5e-5)


@pytest.mark.parametrize("logs", [False, True])
@pytest.mark.parametrize("norm", members("NormMode", ["NONE", "ORTHO"]), ids=repr)
def test_mfcc_agrees_with_mindspore(norm, logs, agree):
    mels = (
        "n_fft=128, win_length=100, hop_length=40, f_min=20.0, f_max=3800.0, pad=2, n_mels=12, window=WindowType.HANN,"
        "power=2.0, normalized=False, center=True, pad_mode=audio.BorderType.REFLECT, onesided=True,"
        "norm=NormType.NONE, mel_scale=MelType.HTK"
    )
    spelt = f"MFCC(8000, 5, 2, {norm!r}, {logs}, dict({mels}))"
    agree("MFCC", [8000, 5, 2, norm, logs, 128, 100, 40, 20, 3800, 2, 12], spelt, WAVE, tolerance=5e-5)


def test_each_drawn_mask_is_one_band_of_at_most_its_width(ours):
    [masked] = ours("MaskAlongAxisIID", [4, 0, 1], np.ones((200, 10, 3), np.float32))
    assert (masked == masked[..., :1]).all()
    bands = [np.flatnonzero(rows == 0) for rows in masked[..., 0]]
    assert {len(band) for band in bands} == {0, 1, 2, 3, 4}
    assert all((np.diff(band) == 1).all() for band in bands)
    assert set(np.concatenate(bands)) == set(range(10))


@pytest.mark.parametrize("density", [1, 2])
def test_random_dither_rounds_to_sixteen_bits(density, ours):
    [steps] = ours("Dither", [density, False], WAVE)
    assert (steps * 32768 % 1 == 0).all()
    assert abs(steps * 32768 - WAVE * 32766).max() <= 2


def crc(data, bits, polynomial):
    value = 0
    for bit in np.unpackbits(np.frombuffer(data, np.uint8)):
        value = ((value << 1) ^ (polynomial if (value >> (bits - 1)) ^ int(bit) else 0)) % (1 << bits)
    return value.to_bytes(bits // 8, "big")


def flac_of(samples):
    """One frame of verbatim 16-bit stereo at 8 kHz, as RFC 9639 lays it out."""
    count = samples.shape[1]
    facts = (8000 << 44 | 1 << 41 | 15 << 36 | count).to_bytes(8, "big")
    header = b"\xff\xf8\x70\x18\x00" + (count - 1).to_bytes(2, "big")
    frame = header + crc(header, 8, 7) + b"".join(b"\x02" + channel.astype(">i2").tobytes() for channel in samples)
    return (
        b"fLaC\x80\0\0\x22"
        + count.to_bytes(2, "big") * 2
        + bytes(6)
        + facts
        + bytes(16)
        + frame
        + crc(frame, 16, 0x8005)
    )


def test_reads_wav_and_flac(ours, tmp_path):
    samples = (WAVE * 32768).astype(np.int16)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes(samples.T.tobytes())
    (tmp_path / "a.flac").write_bytes(flac_of(samples))
    for name in ("a.wav", "a.flac"):
        np.testing.assert_array_equal(ours("ReadAudio", [tmp_path / name])[0], samples / 32768)
    for content in (flac_of(samples)[:-500], b"RIFF" + bytes(50), b"text"):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(ValueError, match=r"bad is (cut off|damaged|neither)"):
            ours("ReadAudio", [tmp_path / "bad"])
