"""Trains a small convolutional network. Its options plant, or remove, each cause of lost time."""

import importlib
import itertools
import statistics
import timeit
from collections.abc import Iterable, Iterator

import torch
import torch.distributed as dist
import truth
from chores import Chores
from engines import ENGINES, RANK, RANKS, Cpu, spin
from options import Options, parse_options
from sources import BATCH, SIDE, Batches
from torch import Tensor
from torch.utils.data import DataLoader
from tqdm import tqdm


def step_seconds(engine: Cpu) -> float:
    batch = torch.zeros(BATCH, 3, SIDE, SIDE, dtype=torch.uint8)
    return statistics.median(timeit.repeat(lambda: engine.train(batch), repeat=7, number=1))


def epochs(options: Options, engine: Cpu) -> Iterator[Tensor]:
    loader = DataLoader(
        Batches(options, options.decode_steps and options.decode_steps * step_seconds(engine)),
        batch_size=None,
        num_workers=options.workers,
        persistent_workers=options.workers > 0 and not options.restart_workers,
        multiprocessing_context=options.start_method if options.workers else None,
    )
    for epoch in itertools.count(1):
        batches: Iterable[Tensor] = loader
        if options.progress == "tqdm" and RANK == 0:
            batches = tqdm(loader, desc=f"Epoch {epoch}")
        yield from batches


def main() -> None:
    options = parse_options()
    if options.heavy_imports:
        importlib.import_module("torchvision")
    torch.set_num_threads(options.threads)
    engine = ENGINES[options.gpu](options)
    if RANKS > 1:
        dist.init_process_group(engine.backend)
    chores = Chores(options, engine)
    is_last_rank = RANK == RANKS - 1

    for step, batch in enumerate(epochs(options, engine), 1):
        spin(options.host_ms + (options.slow_rank_host_ms if is_last_rank else 0))
        for _ in range(options.slow_rank_passes if is_last_rank else 1):
            engine.train(batch)
        going_on = truth.step()
        if options.progress == "plain" and RANK == 0 and step % 10 == 0:
            print(f"step {step}/100000 lr 0.01", flush=True)
        chores.after_step(batch)
        if not (engine.exchange(going_on) if RANKS > 1 else going_on):
            break
    if RANKS > 1:
        dist.destroy_process_group()


if __name__ == "__main__":
    main()
