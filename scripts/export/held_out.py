"""Models that are measured and never tuned on: other architectures, odd sizes, ragged channels, short sequences."""

import timm
import transformers
from torch import nn
from torchvision import models

from scripts.export.exporter import Images, OneOutput, Recipe, Tokens, main


def lraspp() -> nn.Module:
    return OneOutput(models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None), "out")


def distilbert() -> nn.Module:
    return OneOutput(transformers.DistilBertModel(transformers.DistilBertConfig()), "last_hidden_state")


RECIPES = {
    "shufflenet_v2_x1_0": Recipe(models.shufflenet_v2_x1_0, Images(199, 227)),
    "regnet_y_400mf": Recipe(models.regnet_y_400mf, Images(171, 171)),
    "densenet121": Recipe(models.densenet121, Images(131, 157)),
    "googlenet": Recipe(lambda: models.googlenet(aux_logits=False, init_weights=False), Images(185, 185)),
    "mnasnet0_75": Recipe(models.mnasnet0_75, Images(211, 173)),
    "convnext_atto": Recipe(lambda: timm.create_model("convnext_atto"), Images(165, 205)),
    "lraspp_mobilenet_v3": Recipe(lraspp, Images(193, 257)),
    "distilbert": Recipe(distilbert, Tokens(24)),
}

if __name__ == "__main__":
    main(RECIPES)
