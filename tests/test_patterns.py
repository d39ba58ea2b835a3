import importlib
import pkgutil
import re

import fewlabel


def test_possessive_groups_are_left_to_regex():
    """Before Python 3.11.5, `re` mismatches them without an error."""
    names = [module.name for module in pkgutil.walk_packages(fewlabel.__path__, "fewlabel.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    patterns = [value.pattern for m in modules for value in vars(m).values() if isinstance(value, re.Pattern)]
    assert len(patterns) > 50
    assert [p for p in patterns if re.search(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+", str(p))] == []
