"""Models with trained weights from Hugging Face that are not published as ONNX."""

import timm

from scripts.export.exporter import Images, Recipe, main

RECIPES = {
    "resnet18_a1_in1k": Recipe(
        lambda: timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True), Images(224, 224), pretrained=True
    ),
}

if __name__ == "__main__":
    main(RECIPES)
