"""The benchmark suite: the models that the engine is tuned on."""

import timm
import transformers
from torch import nn
from torchvision import models

from scripts.export.exporter import Images, OneOutput, Recipe, Tokens, main


def bert_of_minilm_size() -> nn.Module:
    config = transformers.BertConfig(
        hidden_size=384, num_hidden_layers=6, num_attention_heads=12, intermediate_size=1536
    )
    return OneOutput(transformers.BertModel(config, add_pooling_layer=False), "last_hidden_state")


IMAGES = Images(224, 224)

RECIPES = {
    "mobilenet_v2": Recipe(models.mobilenet_v2, IMAGES),
    "mobilenet_v3_small": Recipe(models.mobilenet_v3_small, IMAGES),
    "efficientnet_b0": Recipe(models.efficientnet_b0, IMAGES),
    "squeezenet1_1": Recipe(models.squeezenet1_1, IMAGES),
    "resnet18": Recipe(models.resnet18, IMAGES),
    "resnet50": Recipe(models.resnet50, IMAGES),
    "vit_tiny_patch16_224": Recipe(lambda: timm.create_model("vit_tiny_patch16_224"), IMAGES),
    "bert_minilm_l6": Recipe(bert_of_minilm_size, Tokens(128)),
}

if __name__ == "__main__":
    main(RECIPES)
