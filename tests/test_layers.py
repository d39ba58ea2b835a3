import re
from pathlib import Path

import fewlabel

LAYERS = [
    {"errors", "limits", "progress", "release", "garbage", "seeds", "numerals", "scratch"},
    {"kernels", "schemes", "markup"},
    {"text", "readers", "engines", "optimize", "metrics", "modelfile"},
    {"corpus", "labelled", "writers"},
    {"features"},
    {"selection", "chain"},
    {"tagger", "classifier"},
    {"crf", "scorers"},
    {"loading"},
    {"reporting"},
    {"cli"},
    {"__init__", "__main__"},
]


def test_a_package_imports_only_from_lower_layers():
    root = Path(fewlabel.__file__).parent
    level = {name: height for height, names in enumerate(LAYERS) for name in names}
    for path in root.rglob("*.py"):
        package = path.relative_to(root).parts[0].removesuffix(".py")
        for other in re.findall(r"^\s*from fewlabel(?:\.| import )(\w+)", path.read_text(encoding="utf-8"), re.M):
            assert other == package or level[other] < level[package], f"{path} imports {other}"
