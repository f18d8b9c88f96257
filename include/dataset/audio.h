#pragma once

#include <string>
#include <vector>

#include "include/api/status.h"
#include "include/dataset/transforms.h"

// Transforms for sound, which compute as torchaudio's do. A waveform is [..., time] and a spectrogram
// [..., frequency, time]. Results are float64 for float64, and otherwise float32. Frequencies are in hertz.

namespace mindspore {
namespace dataset {
namespace audio {

/// Reads WAV or FLAC, as float32 [channels, time] from -1 to 1. `sample_rate` may be null.
DATASET_API Status ReadAudio(const std::string& filename, MSTensor* waveform, int32_t* sample_rate);

/// Filters by the difference equation with these denominators and numerators. `clamp` keeps results from -1 to 1.
class DATASET_API LFilter final : public TensorTransform {
 public:
  explicit LFilter(const std::vector<float>& a_coeffs, const std::vector<float>& b_coeffs, bool clamp = true);
};

/// `LFilter` of the second order, clamped. The others of its name work out the coefficients as SoX does.
class DATASET_API Biquad final : public TensorTransform {
 public:
  explicit Biquad(float b0, float b1, float b2, float a0, float a1, float a2);
};

class DATASET_API AllpassBiquad final : public TensorTransform {
 public:
  explicit AllpassBiquad(int32_t sample_rate, float central_freq, float Q = 0.707F);
};

class DATASET_API BandBiquad final : public TensorTransform {
 public:
  explicit BandBiquad(int32_t sample_rate, float central_freq, float Q = 0.707F, bool noise = false);
};

class DATASET_API BandpassBiquad final : public TensorTransform {
 public:
  explicit BandpassBiquad(int32_t sample_rate, float central_freq, float Q = 0.707F, bool const_skirt_gain = false);
};

class DATASET_API BandrejectBiquad final : public TensorTransform {
 public:
  explicit BandrejectBiquad(int32_t sample_rate, float central_freq, float Q = 0.707F);
};

/// Gains are in decibels.
class DATASET_API BassBiquad final : public TensorTransform {
 public:
  explicit BassBiquad(int32_t sample_rate, float gain, float central_freq = 100, float Q = 0.707F);
};

/// Undoes a compact disc's emphasis, at 44100 or 48000 Hz.
class DATASET_API DeemphBiquad final : public TensorTransform {
 public:
  explicit DeemphBiquad(int32_t sample_rate);
};

class DATASET_API EqualizerBiquad final : public TensorTransform {
 public:
  EqualizerBiquad(int32_t sample_rate, float center_freq, float gain, float Q = 0.707F);
};

class DATASET_API HighpassBiquad final : public TensorTransform {
 public:
  HighpassBiquad(int32_t sample_rate, float cutoff_freq, float Q = 0.707F);
};

class DATASET_API LowpassBiquad final : public TensorTransform {
 public:
  LowpassBiquad(int32_t sample_rate, float cutoff_freq, float Q = 0.707F);
};

/// A vinyl record's playback curve, at 44100, 48000, 88200 or 96000 Hz.
class DATASET_API RiaaBiquad final : public TensorTransform {
 public:
  explicit RiaaBiquad(int32_t sample_rate);
};

class DATASET_API TrebleBiquad final : public TensorTransform {
 public:
  TrebleBiquad(int32_t sample_rate, float gain, float central_freq = 3000, float Q = 0.707F);
};

/// A `win_length` of 0 is `n_fft`, and a `hop_length` of 0 half the window. A `power` of 0 gives complex numbers, along
/// a last axis of 2. `n_fft` is at most 65536.
class DATASET_API Spectrogram final : public TensorTransform {
 public:
  explicit Spectrogram(int32_t n_fft = 400, int32_t win_length = 0, int32_t hop_length = 0, int32_t pad = 0,
                       WindowType window = WindowType::kHann, float power = 2, bool normalized = false,
                       bool center = true, BorderType pad_mode = BorderType::kReflect, bool onesided = true);
};

/// Sums a spectrogram's `n_stft` frequencies into triangular bands. An `f_max` of 0 is half the sample rate.
class DATASET_API MelScale final : public TensorTransform {
 public:
  explicit MelScale(int32_t n_mels = 128, int32_t sample_rate = 16000, float f_min = 0, float f_max = 0,
                    int32_t n_stft = 201, NormType norm = NormType::kNone, MelType mel_type = MelType::kHtk);
};

/// `Spectrogram` and then `MelScale`.
class DATASET_API MelSpectrogram final : public TensorTransform {
 public:
  explicit MelSpectrogram(int32_t sample_rate = 16000, int32_t n_fft = 400, int32_t win_length = 0,
                          int32_t hop_length = 0, float f_min = 0, float f_max = 0, int32_t pad = 0,
                          int32_t n_mels = 128, WindowType window = WindowType::kHann, float power = 2,
                          bool normalized = false, bool center = true, BorderType pad_mode = BorderType::kReflect,
                          bool onesided = true, NormType norm = NormType::kNone, MelType mel_scale = MelType::kHtk);
};

/// `MelSpectrogram`, `AmplitudeToDB` or with `log_mels` log(x + 1e-6), and a cosine transform, whose type must be 2.
class DATASET_API MFCC final : public TensorTransform {
 public:
  explicit MFCC(int32_t sample_rate = 16000, int32_t n_mfcc = 40, int32_t dct_type = 2,
                NormMode norm = NormMode::kOrtho, bool log_mels = false, int32_t n_fft = 400, int32_t win_length = 0,
                int32_t hop_length = 0, float f_min = 0, float f_max = 0, int32_t pad = 0, int32_t n_mels = 128,
                WindowType window = WindowType::kHann, float power = 2, bool normalized = false, bool center = true,
                BorderType pad_mode = BorderType::kReflect, bool onesided = true, NormType norm_mel = NormType::kNone,
                MelType mel_scale = MelType::kHtk);
};

/// Decibels above `ref_value`, of values no less than `amin`. None is more than `top_db` below the largest in the last
/// three axes.
class DATASET_API AmplitudeToDB final : public TensorTransform {
 public:
  explicit AmplitudeToDB(ScaleType stype = ScaleType::kPower, float ref_value = 1, float amin = 1e-10F,
                         float top_db = 80);
};

/// The slope in time, fitted over a window.
class DATASET_API ComputeDeltas final : public TensorTransform {
 public:
  explicit ComputeDeltas(int32_t win_length = 5, BorderType pad_mode = BorderType::kEdge);
};

/// By a windowed sinc. The frequencies must be whole numbers.
class DATASET_API Resample final : public TensorTransform {
 public:
  explicit Resample(float orig_freq = 16000, float new_freq = 16000,
                    ResampleMethod resample_method = ResampleMethod::kSincInterpolation,
                    int32_t lowpass_filter_width = 6, float rolloff = 0.99F, float beta = 14.769656459379492F);
};

/// Fills a band of frequencies (axis 1) or of times (axis 2).
class DATASET_API MaskAlongAxis final : public TensorTransform {
 public:
  MaskAlongAxis(int32_t mask_start, int32_t mask_width, float mask_value, int32_t axis);
};

/// The same with a width of up to `mask_param`, and a place, drawn for each spectrogram in the tensor.
class DATASET_API MaskAlongAxisIID final : public TensorTransform {
 public:
  MaskAlongAxisIID(int32_t mask_param, float mask_value, int32_t axis);
};

/// `MaskAlongAxis` on axis 1, or with `iid_masks` `MaskAlongAxisIID`.
class DATASET_API FrequencyMasking final : public TensorTransform {
 public:
  explicit FrequencyMasking(bool iid_masks = false, int32_t frequency_mask_param = 0, int32_t mask_start = 0,
                            float mask_value = 0);
};

/// The same on axis 2.
class DATASET_API TimeMasking final : public TensorTransform {
 public:
  explicit TimeMasking(bool iid_masks = false, int32_t time_mask_param = 0, int32_t mask_start = 0,
                       float mask_value = 0);
};

/// From -1 to 1, to int32 codes.
class DATASET_API MuLawEncoding final : public TensorTransform {
 public:
  explicit MuLawEncoding(int32_t quantization_channels = 256);
};

class DATASET_API MuLawDecoding final : public TensorTransform {
 public:
  explicit MuLawDecoding(int32_t quantization_channels = 256);
};

/// Rounds to 16 bits, after adding less than one step of noise.
class DATASET_API Dither final : public TensorTransform {
 public:
  explicit Dither(DensityFunction density_function = DensityFunction::kTPDF, bool noise_shaping = false);
};

}  // namespace audio
}  // namespace dataset
}  // namespace mindspore
