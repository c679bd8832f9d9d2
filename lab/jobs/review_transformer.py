"""Classifies made-up reviews with a small transformer, tokenised by byte-pair merges."""

import argparse
import itertools
import os
import random
import string

import torch
import truth
from torch import nn
from torch.utils.data import DataLoader, Dataset

LETTERS = string.ascii_lowercase
MERGES = [a + b for a, b in itertools.product(LETTERS, LETTERS)]
VOCABULARY = {piece: at for at, piece in enumerate([" ", *LETTERS, *MERGES])}
LENGTH, WIDTH = 64, 128


def tokenise(text: str) -> torch.Tensor:
    pieces = list(text)
    for merged in MERGES:
        at = 0
        while at < len(pieces) - 1:
            if pieces[at] + pieces[at + 1] == merged:
                pieces[at : at + 2] = [merged]
            at += 1
    return torch.tensor([VOCABULARY[piece] for piece in pieces[:LENGTH]])


class Reviews(Dataset[tuple[torch.Tensor, int]]):
    def __init__(self, cache: bool) -> None:
        self.texts = ["".join(random.choices(LETTERS + "    ", k=200)) for _ in range(32)]
        self.tokens = [tokenise(text) for text in self.texts] if cache else None

    def __len__(self) -> int:
        return 100_000

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        at = index % len(self.texts)
        return self.tokens[at] if self.tokens else tokenise(self.texts[at]), at % 2


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cache-tokens", action="store_true")
cache_tokens = parser.parse_args().cache_tokens
workers = 0 if cache_tokens else 1
torch.set_num_threads(len(os.sched_getaffinity(0)) - workers)
reviews = Reviews(cache_tokens)
encoder = nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, dropout=0, batch_first=True)
model = nn.Sequential(
    nn.Embedding(len(VOCABULARY), WIDTH),
    nn.TransformerEncoder(encoder, 2),
    nn.Flatten(),
    nn.Linear(LENGTH * WIDTH, 2),
)
optimiser = torch.optim.AdamW(model.parameters(), lr=1e-5)
loader = DataLoader(reviews, batch_size=16, shuffle=True, num_workers=workers)
for step, (tokens, labels) in enumerate(loader):
    loss = nn.functional.cross_entropy(model(tokens), labels)
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    if step % 20 == 0:
        print(f"step {step} | loss {loss.item():.4f}", flush=True)
    if not truth.step():
        break
