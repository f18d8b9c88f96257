"""Races the dataset library against torchvision's DataLoader: decode, resize, crop, normalise and batch."""

import random
import subprocess
import tempfile
import time
from pathlib import Path

from PIL import Image
from sklearn.datasets import load_sample_images

from bench.versus import CORES, ROUNDS, program, pytorch

IMAGES = 1280
WIDTH, HEIGHT = 500, 375  # ImageNet's commonest size.


def write_photographs(folder: Path) -> None:
    """Random parts of the two that scikit-learn ships."""
    draw = random.Random(0)
    photographs = [Image.fromarray(pixels) for pixels in load_sample_images().images]
    for number in range(IMAGES):
        whole = photographs[number % 2]
        left, top = draw.randrange(whole.width - WIDTH), draw.randrange(whole.height - HEIGHT)
        path = folder / str(number % 2) / f"{number}.jpg"
        path.parent.mkdir(exist_ok=True)
        whole.crop((left, top, left + WIDTH, top + HEIGHT)).save(path, quality=90)


def our_seconds(folder: Path) -> float:
    start = time.perf_counter()
    shapes = subprocess.check_output([program("batches"), folder], text=True).splitlines()
    seconds = time.perf_counter() - start
    assert sum(int(shape.split()[0]) for shape in shapes) == IMAGES
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_photographs(folder)
        rounds = [(our_seconds(folder), pytorch("loading", folder, CORES)["seconds"]) for _ in range(ROUNDS)]
    ours, theirs = (IMAGES / min(seconds) for seconds in zip(*rounds, strict=True))
    print(
        f"\nImages a second on {CORES} cores: Sporeling {ours:.0f}, torchvision {theirs:.0f}, lead {ours / theirs:.2f}"
    )


if __name__ == "__main__":
    main()
