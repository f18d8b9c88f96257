#pragma once

#include "data/text/strings.h"
#include "include/dataset/vocab.h"

namespace sporeling::data {

std::shared_ptr<mindspore::dataset::SentencePieceVocab> train_sentence_piece(
    const Strings& sentences, int32_t size, float coverage, mindspore::dataset::SentencePieceModel model,
    std::unordered_map<std::string, std::string> options);

}  // namespace sporeling::data
