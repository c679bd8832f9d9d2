"""Trains a small convolutional network on raw images stored in shard files.

With --cold, each shard is dropped from the page cache once it has been read, as it
would be in a data set too large to stay there. Removing that file lets the cache fill.
"""

import argparse
import itertools
import os
import time
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

SIDE = 128
CLASSES = 10


class Shards(Dataset[tuple[Tensor, Tensor]]):
    def __init__(self, folder: Path, cold: Path | None) -> None:
        self.paths = sorted(folder.glob("*.shard"))
        self.cold = cold

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        with self.paths[index].open("rb") as shard:
            raw = bytearray(shard.read())
            if self.cold and self.cold.exists():
                os.posix_fadvise(shard.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        images = torch.frombuffer(raw, dtype=torch.uint8).view(-1, 3, SIDE, SIDE)
        return images, images[:, 0, 0, 0].long() % CLASSES


def build_model(width: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(3, width, 4, stride=4),
        nn.ReLU(),
        nn.Conv2d(width, width, 3, stride=2),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(width, CLASSES),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cold", type=Path, help="evict shards while this file exists")
    parser.add_argument("--workers", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--width", type=int, default=32)
    options = parser.parse_args()

    torch.set_num_threads(options.threads)
    loader = DataLoader(
        Shards(options.data, options.cold),
        batch_size=None,
        shuffle=True,
        num_workers=options.workers,
        persistent_workers=options.workers > 0,
    )
    model = build_model(options.width)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    batches = itertools.chain.from_iterable(itertools.repeat(loader))
    for step, (images, labels) in enumerate(batches):
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(images.float() / 255), labels)
        torch.autograd.backward(loss)
        optimiser.step()
        print(f"step {step} at {time.time():.3f}", flush=True)


if __name__ == "__main__":
    main()
