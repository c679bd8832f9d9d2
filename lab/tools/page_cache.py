"""page_cache.py load|evict FOLDER: puts a folder's files in the page cache, or takes them out."""

import os
import sys
from pathlib import Path

action, folder = sys.argv[1:]
for path in Path(folder).rglob("*"):
    if path.is_file():
        with path.open("rb", buffering=0) as file:
            if action == "evict":
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            else:
                while file.read(1 << 20):
                    pass
