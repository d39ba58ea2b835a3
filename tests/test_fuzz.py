import subprocess
import sys
from pathlib import Path


def test_damaged_files_and_models_give_only_our_errors():
    command = [sys.executable, "-m", "tests.fuzz", "600"]
    result = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
