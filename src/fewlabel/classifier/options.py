"""The classifier's training options, checked once before any work."""

import json
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from fewlabel.classifier.published.systems import SYSTEMS
from fewlabel.errors import InputError

METHODS = ("auto", *SYSTEMS)


@dataclass(frozen=True)
class ClassifierOptions:
    """The parameters of `Classifier`, which documents them."""

    method: str = "auto"
    shift: bool = False
    binary: bool = False
    class_weight: Mapping[Any, float] | str | None = None
    min_overlap: float = 0.0
    settings: Mapping[str, float] | None = None
    search: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"There is no classifier method {self.method!r}. Use one of: {', '.join(METHODS)}.")
        if self.method == "auto" and (self.settings or self.search):
            raise InputError("The method 'auto' has no settings to give or search. Name a method, such as 'mhle'.")
        if not isinstance(self.min_overlap, numbers.Real) or not 0 <= self.min_overlap <= 1:
            raise InputError(f"The minimum overlap is {self.min_overlap!r}. Give a share from 0 to 1, such as 0.75.")
        if not (isinstance(self.class_weight, Mapping) or self.class_weight in (None, "balanced")):
            raise InputError(f"class_weight is {self.class_weight!r}. Give 'balanced', or a dict of weights.")
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. Give a whole number from 0 up.")
        if not isinstance(self.settings, Mapping | None):
            raise InputError(f"settings is {self.settings!r}. Give a dict, such as {{'xi': 0.01}}.")
        for name, value in (self.settings or {}).items():
            self._check_setting(name, value)

    def settled(self, findings: Mapping[str, Any]) -> "ClassifierOptions":
        """The same options, with the settings that a fit's search found in place of another search."""
        return replace(self, settings=findings["settings"], search=False) if self.search else self

    def as_json(self) -> dict[str, Any]:
        """Class weights become pairs, since JSON's keys can only be strings."""
        weights = list(self.class_weight.items()) if isinstance(self.class_weight, Mapping) else self.class_weight
        fields = vars(self) | {"class_weight": weights, "settings": self.settings and dict(self.settings)}
        return json.loads(json.dumps(fields, default=lambda number: number.item()))

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "ClassifierOptions":
        weights = fields["class_weight"]
        fields = {**fields, "class_weight": dict(weights)} if isinstance(weights, list) else fields
        return cls(**fields)

    def _check_setting(self, name: str, value: Any) -> None:
        known = SYSTEMS[self.method].settings
        if name not in known:
            raise InputError(f"The method {self.method!r} has no setting {name!r}. It has: {', '.join(known)}.")
        low, high = (-1, 0) if name == "s" else (0, float("inf"))
        if not isinstance(value, numbers.Real) or not low < float(value) < high:
            raise InputError(f"The setting {name} is {value!r}. Give a number above {low} and below {high}.")
