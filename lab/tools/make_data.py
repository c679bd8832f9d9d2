"""Writes the lab's data sets into a folder: 64 x 64 RGB images, stored in three ways."""

import os
import sys
from pathlib import Path

IMAGE_BYTES = 3 * 64 * 64
# Folder, file name, files, and images in each.
LAYOUT = [
    ("shards", "{:04}.shard", 384, 64),
    ("images", "{:04}.rgb", 2048, 1),
    ("array", "images.bin", 1, 512 * 64),
]

image = os.urandom(IMAGE_BYTES)
for folder, name, files, images in LAYOUT:
    Path(sys.argv[1], folder).mkdir(parents=True)
    for index in range(files):
        Path(sys.argv[1], folder, name.format(index)).write_bytes(image * images)
# Dirty pages cannot be evicted.
os.sync()
