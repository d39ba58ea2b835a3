"""Time every feature beside its peers, and print Markdown tables. Run nothing else meanwhile."""

import importlib
import logging
import os
import tempfile
import time
import warnings
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.tagger.data import arguments

PARTS = ["headline", "tagger", "classifier", "readers", "start", "kernels"]

parser = arguments(__doc__)
parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--quick", action="store_true", help="a trial on a twentieth of the data; its figures mean little")
options = parser.parse_args()
logging.disable(logging.WARNING)
warnings.filterwarnings("ignore", module="sklearn|seqeval")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
for part in options.parts:
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        importlib.import_module(f"benchmarks.speed.{part}").main(Bench(options.data, Path(folder), options.quick))
    print(f"\n<!-- {part}: {time.perf_counter() - started:.0f} s -->", flush=True)
