"""Fits a line on one core, and prints each step. Its argument is the batch size."""

import sys

STEPS = 60
RATE = 0.5


def gradient(slope: float, offset: float, batch: int) -> tuple[float, float]:
    by_slope = by_offset = 0.0
    for index in range(batch):
        x = index / batch
        error = slope * x + offset - (3 * x + 1)
        by_slope += error * x
        by_offset += error
    return by_slope / batch, by_offset / batch


def main(batch: int) -> None:
    slope = offset = 0.0
    for step in range(1, STEPS + 1):
        by_slope, by_offset = gradient(slope, offset, batch)
        slope -= RATE * by_slope
        offset -= RATE * by_offset
        print(f"step {step}/{STEPS} loss {(slope - 3) ** 2:.4f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
