"""Reads the files that match a pattern for ever, from storage every time."""

import argparse
import glob
import mmap
import os
import random

CHUNK = 32 * 1024


def read_whole(paths: list[str]) -> None:
    while True:
        for path in random.sample(paths, len(paths)):
            with open(path, "rb", buffering=0) as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                file.read()


def read_at_random(path: str, mapped: bool) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    size = os.fstat(descriptor).st_size
    os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_RANDOM)
    view = mmap.mmap(descriptor, size, prot=mmap.PROT_READ) if mapped else None
    if view:
        view.madvise(mmap.MADV_RANDOM)
        # As LMDB can, it keeps the mapping and no read-only descriptor.
        os.closerange(descriptor, descriptor + 2)
        descriptor = os.open(path, os.O_RDWR)
    while True:
        offset = random.randrange(size - CHUNK)
        if view:
            view.madvise(mmap.MADV_DONTNEED)
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
        _ = view[offset : offset + CHUNK] if view else os.pread(descriptor, CHUNK, offset)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("how", choices=["whole", "seek", "map"])
    parser.add_argument("pattern")
    parser.add_argument("--hold", nargs="*", default=[], help="files to keep open, unread")
    options = parser.parse_args()
    for path in options.hold:
        os.open(path, os.O_RDONLY)
    paths = glob.glob(options.pattern)
    print("reading", flush=True)
    if options.how == "whole":
        read_whole(paths)
    else:
        read_at_random(paths[0], mapped=options.how == "map")


if __name__ == "__main__":
    main()
