"""Real images and sentences, from the packages at hand."""

import re
from pydoc_data.topics import topics

import numpy as np
import sklearn.datasets
from huggingface_hub import hf_hub_download
from PIL import Image
from tokenizers import Tokenizer

from bench.engines import Array

MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
TOKENS = 32


def images(count: int) -> Array:
    """Seeded crops of scikit-learn's two photographs, prepared as for ImageNet."""
    random = np.random.default_rng(0)
    photographs = [Image.fromarray(each) for each in sklearn.datasets.load_sample_images().images]
    crops = []
    for _ in range(count):
        photograph = photographs[random.integers(len(photographs))]
        side = int(random.integers(200, photograph.height))
        left, top = (int(random.integers(extent - side)) for extent in photograph.size)
        crops.append(np.asarray(photograph.resize((224, 224), box=(left, top, left + side, top + side))))
    return np.ascontiguousarray(((np.stack(crops) / 255 - MEAN) / DEVIATION).transpose(0, 3, 1, 2), np.float32)


def sentences() -> list[str]:
    """The plain ones of Python's language reference, in a seeded order."""
    text = " ".join(" ".join(topics.values()).split())
    plain = sorted(set(re.findall(r"(?<=\. )[A-Z][a-z ,]{60,200}\.", text)))
    return [plain[i] for i in np.random.default_rng(0).permutation(len(plain))]


def token_ids(repository: str, texts: list[str]) -> list[list[int]]:
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json")).compile()
    return [list(tokenizer.encode(text).ids) for text in texts]


def bert_inputs(count: int) -> list[Array]:
    """The ids, the mask and the segments of so many sentences, padded or cut to one length."""
    ids = np.zeros((count, TOKENS), np.int64)
    for row, own in zip(ids, token_ids("google-bert/bert-base-uncased", sentences()[:count]), strict=True):
        row[: len(own)] = own[:TOKENS]
    return [ids, (ids != 0).astype(np.int64), np.zeros_like(ids)]
