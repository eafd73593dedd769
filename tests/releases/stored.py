"""Each release's folder of fixtures, which `make.py` writes and nobody edits."""

import gzip
import json
from pathlib import Path

ADDRESS = "https://regard.example.org"
FOLDER = Path(__file__).parent
RELEASES = sorted(path.parent for path in FOLDER.glob("*/interface.json.gz"))


def read(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def write(path, data):
    path.write_bytes(gzip.compress(json.dumps(data, indent=0).encode(), mtime=0))
