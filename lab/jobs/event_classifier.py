"""Classifies JSON events, which a background thread parses and hands over in a queue."""

import argparse
import itertools
import json
import queue
import threading
from collections.abc import Iterator

import torch
import truth
from torch import nn

FIELDS, BATCH = 16, 128


def event_lines(truncated: int | None) -> Iterator[str]:
    lines = [json.dumps({"values": torch.randn(FIELDS).tolist()}) for _ in range(4096)]
    for at, line in enumerate(itertools.cycle(lines)):
        yield line[:20] if at == truncated else line


def produce(lines: Iterator[str], batches: queue.Queue[torch.Tensor]) -> None:
    while True:
        events = [json.loads(line)["values"] for line in itertools.islice(lines, BATCH)]
        batches.put(torch.tensor(events))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--truncated-batch", type=int, help="has a line that kills the producer")
truncated = parser.parse_args().truncated_batch
batches: queue.Queue[torch.Tensor] = queue.Queue(maxsize=8)
lines = event_lines(truncated and truncated * BATCH)
threading.Thread(target=produce, args=(lines, batches), daemon=True).start()
model = nn.Sequential(
    nn.Linear(FIELDS, 1024), nn.GELU(), nn.Linear(1024, 1024), nn.GELU(), nn.Linear(1024, FIELDS)
)
optimiser = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
while True:
    events = batches.get()
    loss = nn.functional.cross_entropy(model(events), events.argmax(1))
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    if not truth.step():
        break
