"""Usage: FOLDER WORKERS. Does what examples/data/batches.cc does, and prints the seconds of the loop alone."""

import json
import sys
import time

import torch
from torchvision import datasets, transforms

if __name__ == "__main__":
    normalize = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    prepare = transforms.Compose([transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor(), normalize])
    torch.set_num_threads(1)
    images = datasets.ImageFolder(sys.argv[1], prepare)
    loader = torch.utils.data.DataLoader(images, 32, shuffle=True, num_workers=int(sys.argv[2]))
    start = time.perf_counter()
    count = sum(len(labels) for _, labels in loader)
    print(json.dumps({"seconds": time.perf_counter() - start, "images": count}))
