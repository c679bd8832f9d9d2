"""What a training step runs on: the CPU, a CUDA device, or a simulated GPU."""

import os
import time

import torch
import torch.distributed as dist
import truth
from options import Options
from torch import Tensor, nn

CLASSES = 10
RANK = int(os.environ.get("RANK", "0"))
RANKS = int(os.environ.get("WORLD_SIZE", "1"))
SIMULATED_VRAM_BYTES = 80e9


def spin(milliseconds: float) -> None:
    deadline = time.perf_counter() + milliseconds / 1000
    while time.perf_counter() < deadline:
        sum(range(200))


class Cpu:
    device = "cpu"
    backend = "gloo"

    def __init__(self, options: Options) -> None:
        self.options = options
        self.model = nn.Sequential(
            nn.Conv2d(3, 32, 4, stride=4),
            nn.ReLU(),
            nn.Conv2d(32, 48, 3),
            nn.ReLU(),
            nn.Conv2d(48, 64, 3, stride=2),
            nn.ReLU(),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(64, CLASSES),
        ).to(self.device)

    def loss(self, batch: Tensor) -> Tensor:
        images = batch.to(self.device)
        labels = images[:, 0, 0, 0].long() % CLASSES
        return nn.functional.cross_entropy(self.model(images.float() / 255), labels)

    def train(self, batch: Tensor) -> None:
        self.model.zero_grad()
        torch.autograd.backward(self.loss(batch))
        # torch.optim would add the compiler's import, two seconds, to every run.
        with torch.no_grad():
            for parameter in self.model.parameters():
                assert parameter.grad is not None
                parameter.sub_(parameter.grad, alpha=0.01)

    def exchange(self, going_on: bool) -> bool:
        """Sums a model's worth of numbers over the ranks. True if every rank goes on."""
        weights = nn.utils.parameters_to_vector(self.model.parameters()).detach()
        weights[0] = going_on
        self.all_reduce(weights)
        return bool(weights[0] == RANKS)

    def all_reduce(self, tensor: Tensor) -> None:
        dist.all_reduce(tensor)

    def hold_vram(self, size: float) -> None:
        raise ValueError("holding VRAM needs --gpu")


class Cuda(Cpu):
    device = f"cuda:{RANK}"
    backend = "nccl"

    def __init__(self, options: Options) -> None:
        torch.cuda.set_device(self.device)
        super().__init__(options)
        self.held: list[Tensor] = []
        self.matrix = torch.randn(4096, 4096, device=self.device, dtype=torch.half)
        self.products = round(options.gpu_ms / 1000 / min(self.multiply(1) for _ in range(50)))
        free, total = torch.cuda.mem_get_info()
        self.hold_vram(max(0, options.vram_share * total - (total - free)))

    def multiply(self, times: int) -> float:
        start = time.perf_counter()
        for _ in range(times):
            torch.mm(self.matrix, self.matrix)
        torch.cuda.synchronize()
        return time.perf_counter() - start

    def train(self, batch: Tensor) -> None:
        super().train(batch)
        self.multiply(self.products)

    def hold_vram(self, size: float) -> None:
        self.held.append(torch.empty(int(size), dtype=torch.uint8, device=self.device))


class SimulatedGpu(Cpu):
    """Waits as a thread waits for CUDA, and tells the lab, whose stand-in driver reports it."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.vram = 0.0
        self.hold_vram(options.vram_share * SIMULATED_VRAM_BYTES)

    def wait(self, milliseconds: float) -> None:
        if self.options.gpu_sleeps:
            time.sleep(milliseconds / 1000)
        else:
            spin(milliseconds)

    def train(self, batch: Tensor) -> None:
        truth.tell("gpu", RANK, "compute")
        self.wait(self.options.gpu_ms * self.options.gpu_slowdown)
        truth.tell("gpu", RANK, "idle")

    def all_reduce(self, tensor: Tensor) -> None:
        truth.tell("gpu", RANK, "wait")
        work = dist.all_reduce(tensor[:1], async_op=True)
        while not work.is_completed():
            os.sched_yield()
        truth.tell("gpu", RANK, "exchange")
        self.wait(self.options.exchange_ms)
        truth.tell("gpu", RANK, "idle")

    def hold_vram(self, size: float) -> None:
        self.vram += size
        if self.vram > SIMULATED_VRAM_BYTES:
            raise MemoryError("the simulated GPU is out of memory")
        truth.tell("vram", RANK, round(self.vram))


ENGINES = {"": Cpu, "cuda": Cuda, "simulated": SimulatedGpu}
