"""Usage: fetch_minilm.py FOLDER. Fetches the published all-MiniLM-L6-v2 and its vocabulary, unless FOLDER has them."""

import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

REPOSITORY = "Xenova/all-MiniLM-L6-v2"

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name in ("onnx/model.onnx", "vocab.txt"):
        if not (folder / name).exists():
            print(f"Fetching {name} of {REPOSITORY}", flush=True)
            hf_hub_download(REPOSITORY, name, local_dir=folder)
