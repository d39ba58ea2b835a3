"""Pickling an estimator with its model in the stored form, which is the form that later releases keep reading."""

from typing import Any

from fewlabel.modelfile.container import FORMAT_VERSION, Stored, check_version


class PicklesAsStored:
    """A mixin for estimators with a `model_`. Of fewlabel's classes, the pickle names only the estimator's."""

    def _to_stored(self) -> Stored:
        raise NotImplementedError

    def _restore(self, stored: Stored) -> None:
        """Set `model_` from its stored form."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        if "model_" not in self.__dict__:
            return self.__dict__.copy()
        stored = self._to_stored()
        return self.__dict__ | {"model_": {"version": FORMAT_VERSION, "header": stored.header, "arrays": stored.arrays}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        # A pickle of format 2 holds a `Stored` for a tagger, and holds the other models as objects.
        if isinstance(model := state.get("model_"), dict):
            check_version(model["version"], "The pickle")
            model = Stored(model["header"], model["arrays"])
        if isinstance(model, Stored):
            self._restore(model)
