"""What a job does between steps, for better or worse."""

import os
import re
import time
from pathlib import Path

import torch
import truth
from engines import RANK, RANKS, Cpu
from options import MB, Options
from sources import deadlock
from torch import Tensor
from tqdm import trange

EVALUATION_BATCHES = 80


def heap_bytes() -> int:
    kibibytes = re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes[0]) * 1024


class Chores:
    def __init__(self, options: Options, engine: Cpu) -> None:
        self.options = options
        self.engine = engine
        self.kept = [b"x" * max(0, int(options.fill_to_mb * MB) - heap_bytes())]
        self.started: float | None = None
        self.seconds = 0.0

    def after_step(self, batch: Tensor) -> None:
        options = self.options
        self.started = self.started or time.monotonic()
        before, self.seconds = self.seconds, time.monotonic() - self.started

        def due(period: float) -> bool:
            return period > 0 and self.seconds // period > before // period

        if options.leak_mb and self.seconds < options.leak_seconds:
            self.leak(int(options.leak_mb * MB * (self.seconds - before)))
        if options.sync_log:
            self.log()
        if due(options.checkpoint_every):
            self.save_checkpoint()
        if due(options.evaluate_every):
            self.evaluate(batch)
        if due(options.hang_after) and RANK == RANKS - 1:
            deadlock()

    def leak(self, size: int) -> None:
        if self.options.leak_into == "heap":
            self.kept.append(b"x" * size)
        elif self.options.leak_into == "vram":
            self.engine.hold_vram(size)
        else:
            Path(self.options.leak_into, f"{self.seconds}.bin").write_bytes(b"x" * size)

    def log(self) -> None:
        with open("metrics.csv", "a") as log:
            print(self.seconds, file=log, flush=True)
            os.fsync(log.fileno())

    def save_checkpoint(self) -> None:
        truth.tell("gap")
        moments = torch.ones(int(self.options.checkpoint_mb * MB), dtype=torch.uint8)
        with open("last.tmp", "wb") as file:
            torch.save({"model": self.engine.model.state_dict(), "moments": moments}, file)
            file.flush()
            os.fsync(file.fileno())
        os.replace("last.tmp", "last.pt")

    def evaluate(self, batch: Tensor) -> None:
        with torch.no_grad():
            for _ in trange(EVALUATION_BATCHES, desc="Validation", leave=False):
                self.engine.loss(batch)
