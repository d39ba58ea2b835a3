import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_kernels_pass_on_a_generic_cpu_with_bounds_checks(tmp_path):
    """With no wide vectors and no fused multiply-add, and from an empty cache."""
    environment = {
        **os.environ,
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_BOUNDSCHECK": "1",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    tests = [
        "tests/kernels/test_chain.py",
        "tests/kernels/test_tagging.py",
        "tests/text",
        "tests/numerics/test_csr.py",
        "tests/tagger/test_index.py",
        "tests/tagger/test_embeddings.py",
        "tests/kernels/test_online.py",
    ]
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", *tests]
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
