"""Trains behind eight workers that read every shard from storage, and shows a tqdm bar."""

import itertools
import os
import sys
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

FEATURES = 4096
SHARD_BYTES = 64 * FEATURES
SHARDS = 200


class Shards(Dataset[Tensor]):
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.paths = [folder / f"{index:04}.shard" for index in range(SHARDS)]
        for path in self.paths:
            path.write_bytes(os.urandom(SHARD_BYTES))
        os.sync()

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> Tensor:
        with self.paths[index].open("rb") as shard:
            os.posix_fadvise(shard.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            raw = bytearray(shard.read())
        return torch.frombuffer(raw, dtype=torch.uint8).view(-1, FEATURES)


def main(folder: Path) -> None:
    torch.set_num_threads(1)
    shards = Shards(folder / "shards")
    loader = DataLoader(
        shards, batch_size=None, shuffle=True, num_workers=8, persistent_workers=True
    )
    model = nn.Linear(FEATURES, 64)
    optimiser = torch.optim.SGD(model.parameters(), lr=1e-4)
    (folder / "pid").write_text(f"{os.getpid()}\n")
    for epoch in itertools.count():
        for rows in tqdm(loader, desc=f"Epoch {epoch}"):
            optimiser.zero_grad()
            torch.autograd.backward(model(rows.float() / 255).square().mean())
            optimiser.step()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
