"""Ranks sentences by how close their meaning is to a query's, with all-MiniLM-L6-v2 run by `sporeling run`."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer

QUERY = "How do I keep my houseplants alive?"
SENTENCES = [
    "The train to Lisbon leaves at half past nine.",
    "Ferns need damp soil and a spot away from direct sun.",
    "Interest rates rose again this quarter.",
    "Water a potted cactus only when it has dried out.",
    "The goalkeeper saved two penalties in the final.",
    "Mushrooms spring up in the forest after autumn rain.",
]


def tokenize(tokenizer_file: Path, texts: list[str]) -> dict[str, NDArray[np.int64]]:
    tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()
    encodings = tokenizer.encode_batch(texts, padding=Padding())  # To the longest text, not the file's fixed length.
    return {
        "input_ids": np.array([encoding.ids for encoding in encodings], np.int64),
        "attention_mask": np.array([encoding.attention_mask for encoding in encodings], np.int64),
        "token_type_ids": np.array([encoding.type_ids for encoding in encodings], np.int64),
    }


def run_model(sporeling: Path, model: Path, inputs: dict[str, NDArray[np.int64]]) -> NDArray[np.float32]:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(sporeling), "run", str(model), "-o", folder]
        for name, value in inputs.items():
            np.save(f"{folder}/{name}.npy", value)
            command += ["-i", f"{name}={folder}/{name}.npy"]
        status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
        if status != 0:
            sys.exit(f"{sporeling} failed with status {status}")
        return np.asarray(np.load(f"{folder}/output_0.npy"), np.float32)


def embed(sporeling: Path, model_folder: Path, texts: list[str]) -> NDArray[np.float32]:
    """One unit vector a text: the direction of the sum of its tokens' vectors, padding left out."""
    inputs = tokenize(model_folder / "tokenizer.json", texts)
    token_vectors = run_model(sporeling, model_folder / "onnx/model.onnx", inputs)
    sums = (token_vectors * inputs["attention_mask"][..., np.newaxis]).sum(axis=1)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sporeling", type=Path, default="sporeling", help="the command-line program")
    parser.add_argument("--model", type=Path, required=True, help="a folder with tokenizer.json and onnx/model.onnx")
    parser.add_argument("--query", default=QUERY)
    parser.add_argument("sentences", nargs="*", default=SENTENCES)
    options = parser.parse_args()

    vectors = embed(options.sporeling, options.model, [options.query, *options.sentences])
    similarities = vectors[1:] @ vectors[0]
    print(f"\nQuery: {options.query}\n\nSimilarity  Sentence")
    for index in np.argsort(-similarities):
        print(f"{similarities[index]:10.2f}  {options.sentences[index]}")


if __name__ == "__main__":
    main()
