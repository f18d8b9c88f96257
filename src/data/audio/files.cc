#include <sndfile.h>

#include "base/file_bytes.h"
#include "base/memory.h"
#include "data/audio/signal.h"
#include "data/core/boundary.h"
#include "include/dataset/audio.h"

namespace sporeling::data {

Sound read_sound(const std::string& path) {
  constexpr int64_t kMostSamples = int64_t{1} << 30;
  constexpr int64_t kBlock = 4096;
  const FileBytes bytes(path);
  const std::string start = bytes.copy(0, 4);
  expect(start == "RIFF" || start == "RIFX" || start == "RF64" || start == "fLaC" || start.starts_with("ID3"), path,
         " is neither WAV nor FLAC");
  SF_INFO info = {};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
  expect(file != nullptr, path, " is damaged: ", sf_strerror(nullptr));

  // Memory grows with what is decoded, whatever the header claims.
  CountedVector<float> samples;
  int64_t frames = 0;
  for (int64_t count = kBlock; count == kBlock; frames += count) {
    expect(frames * info.channels <= kMostSamples, path, " has more than 2^30 samples");
    samples.resize((frames + kBlock) * info.channels);
    count = sf_readf_float(file.get(), &samples[frames * info.channels], kBlock);
    expect(sf_error(file.get()) == SF_ERR_NO_ERROR, path, " is damaged: ", sf_strerror(file.get()));
  }
  expect(frames == info.frames || info.frames == SF_COUNT_MAX, path, " is cut off");
  const Tensor interleaved = tensor_of(DType::kF32, {frames, info.channels}, samples);
  return {swap_axes(interleaved, frames, info.channels, {info.channels, frames}), info.samplerate};
}

}  // namespace sporeling::data

namespace mindspore::dataset::audio {

using namespace sporeling::data;

Status ReadAudio(const std::string& filename, MSTensor* waveform, int32_t* sample_rate) {
  return status_of([&] {
    const Sound sound = read_sound(filename);
    non_null(waveform, "the output") = give(sound.waveform);
    if (sample_rate != nullptr) *sample_rate = sound.sample_rate;
  });
}

}  // namespace mindspore::dataset::audio
