#include "include/dataset/audio.h"

#include "transform.h"

namespace sporeling::python {
namespace {

using namespace ds::audio;

std::pair<Array, int32_t> read_audio(const std::filesystem::path& file) {
  mindspore::MSTensor waveform;
  int32_t sample_rate = 0;
  call([&] { return ReadAudio(file, &waveform, &sample_rate); });
  return {array_of(waveform), sample_rate};
}

}  // namespace

void bind_audio(nb::module_& module) {
  module.def("read_audio", read_audio, "filename"_a, "The waveform and the sample rate of a WAV or FLAC file.");

  add<LFilter, Many<float>, Many<float>, bool>(module, "LFilter", "a_coeffs"_a, "b_coeffs"_a, "clamp"_a = true);
  add<Biquad, float, float, float, float, float, float>(module, "Biquad", "b0"_a, "b1"_a, "b2"_a, "a0"_a, "a1"_a,
                                                        "a2"_a);
  add<AllpassBiquad, int32_t, float, float>(module, "AllpassBiquad", "sample_rate"_a, "central_freq"_a, "Q"_a = 0.707);
  add<BandBiquad, int32_t, float, float, bool>(module, "BandBiquad", "sample_rate"_a, "central_freq"_a, "Q"_a = 0.707,
                                               "noise"_a = false);
  add<BandpassBiquad, int32_t, float, float, bool>(module, "BandpassBiquad", "sample_rate"_a, "central_freq"_a,
                                                   "Q"_a = 0.707, "const_skirt_gain"_a = false);
  add<BandrejectBiquad, int32_t, float, float>(module, "BandrejectBiquad", "sample_rate"_a, "central_freq"_a,
                                               "Q"_a = 0.707);
  add<BassBiquad, int32_t, float, float, float>(module, "BassBiquad", "sample_rate"_a, "gain"_a,
                                                "central_freq"_a = 100.0, "Q"_a = 0.707);
  add<DeemphBiquad, int32_t>(module, "DeemphBiquad", "sample_rate"_a);
  add<EqualizerBiquad, int32_t, float, float, float>(module, "EqualizerBiquad", "sample_rate"_a, "center_freq"_a,
                                                     "gain"_a, "Q"_a = 0.707);
  add<HighpassBiquad, int32_t, float, float>(module, "HighpassBiquad", "sample_rate"_a, "cutoff_freq"_a, "Q"_a = 0.707);
  add<LowpassBiquad, int32_t, float, float>(module, "LowpassBiquad", "sample_rate"_a, "cutoff_freq"_a, "Q"_a = 0.707);
  add<RiaaBiquad, int32_t>(module, "RiaaBiquad", "sample_rate"_a);
  add<TrebleBiquad, int32_t, float, float, float>(module, "TrebleBiquad", "sample_rate"_a, "gain"_a,
                                                  "central_freq"_a = 3000.0, "Q"_a = 0.707);
  add<Spectrogram, int32_t, int32_t, int32_t, int32_t, ds::WindowType, float, bool, bool, ds::BorderType, bool>(
      module, "Spectrogram", "n_fft"_a = 400, "win_length"_a = 0, "hop_length"_a = 0, "pad"_a = 0,
      "window"_a = ds::WindowType::kHann, "power"_a = 2.0, "normalized"_a = false, "center"_a = true,
      "pad_mode"_a = ds::BorderType::kReflect, "onesided"_a = true);
  add<MelScale, int32_t, int32_t, float, float, int32_t, ds::NormType, ds::MelType>(
      module, "MelScale", "n_mels"_a = 128, "sample_rate"_a = 16000, "f_min"_a = 0.0, "f_max"_a = 0.0, "n_stft"_a = 201,
      "norm"_a = ds::NormType::kNone, "mel_type"_a = ds::MelType::kHtk);
  add<MelSpectrogram, int32_t, int32_t, int32_t, int32_t, float, float, int32_t, int32_t, ds::WindowType, float, bool,
      bool, ds::BorderType, bool, ds::NormType, ds::MelType>(
      module, "MelSpectrogram", "sample_rate"_a = 16000, "n_fft"_a = 400, "win_length"_a = 0, "hop_length"_a = 0,
      "f_min"_a = 0.0, "f_max"_a = 0.0, "pad"_a = 0, "n_mels"_a = 128, "window"_a = ds::WindowType::kHann,
      "power"_a = 2.0, "normalized"_a = false, "center"_a = true, "pad_mode"_a = ds::BorderType::kReflect,
      "onesided"_a = true, "norm"_a = ds::NormType::kNone, "mel_scale"_a = ds::MelType::kHtk);
  add<MFCC, int32_t, int32_t, int32_t, ds::NormMode, bool, int32_t, int32_t, int32_t, float, float, int32_t, int32_t,
      ds::WindowType, float, bool, bool, ds::BorderType, bool, ds::NormType, ds::MelType>(
      module, "MFCC", "sample_rate"_a = 16000, "n_mfcc"_a = 40, "dct_type"_a = 2, "norm"_a = ds::NormMode::kOrtho,
      "log_mels"_a = false, "n_fft"_a = 400, "win_length"_a = 0, "hop_length"_a = 0, "f_min"_a = 0.0, "f_max"_a = 0.0,
      "pad"_a = 0, "n_mels"_a = 128, "window"_a = ds::WindowType::kHann, "power"_a = 2.0, "normalized"_a = false,
      "center"_a = true, "pad_mode"_a = ds::BorderType::kReflect, "onesided"_a = true,
      "norm_mel"_a = ds::NormType::kNone, "mel_scale"_a = ds::MelType::kHtk);
  add<AmplitudeToDB, ds::ScaleType, float, float, float>(module, "AmplitudeToDB", "stype"_a = ds::ScaleType::kPower,
                                                         "ref_value"_a = 1.0, "amin"_a = 1e-10, "top_db"_a = 80.0);
  add<ComputeDeltas, int32_t, ds::BorderType>(module, "ComputeDeltas", "win_length"_a = 5,
                                              "pad_mode"_a = ds::BorderType::kEdge);
  add<Resample, float, float, ds::ResampleMethod, int32_t, float, float>(
      module, "Resample", "orig_freq"_a = 16000.0, "new_freq"_a = 16000.0,
      "resample_method"_a = ds::ResampleMethod::kSincInterpolation, "lowpass_filter_width"_a = 6, "rolloff"_a = 0.99,
      "beta"_a = 14.769656459379492);
  add<MaskAlongAxis, int32_t, int32_t, float, int32_t>(module, "MaskAlongAxis", "mask_start"_a, "mask_width"_a,
                                                       "mask_value"_a, "axis"_a);
  add<MaskAlongAxisIID, int32_t, float, int32_t>(module, "MaskAlongAxisIID", "mask_param"_a, "mask_value"_a, "axis"_a);
  add<FrequencyMasking, bool, int32_t, int32_t, float>(module, "FrequencyMasking", "iid_masks"_a = false,
                                                       "frequency_mask_param"_a = 0, "mask_start"_a = 0,
                                                       "mask_value"_a = 0.0);
  add<TimeMasking, bool, int32_t, int32_t, float>(module, "TimeMasking", "iid_masks"_a = false, "time_mask_param"_a = 0,
                                                  "mask_start"_a = 0, "mask_value"_a = 0.0);
  add<MuLawEncoding, int32_t>(module, "MuLawEncoding", "quantization_channels"_a = 256);
  add<MuLawDecoding, int32_t>(module, "MuLawDecoding", "quantization_channels"_a = 256);
  add<Dither, ds::DensityFunction, bool>(module, "Dither", "density_function"_a = ds::DensityFunction::kTPDF,
                                         "noise_shaping"_a = false);
}

}  // namespace sporeling::python
