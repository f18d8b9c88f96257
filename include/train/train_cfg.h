#pragma once

#include "include/api/cfg.h"

namespace mindspore {
namespace lite {

using mindspore::kAuto;
using mindspore::kO0;
using mindspore::kO2;
using mindspore::kO3;
using mindspore::MixPrecisionCfg;
using mindspore::TrainCfg;

}  // namespace lite
}  // namespace mindspore
