"""The errors that fewlabel raises on purpose. Each message names the place, the cause and the remedy."""


class FewlabelError(Exception):
    """The base class. The command line shows these errors as one line, with no traceback."""


class InputError(FewlabelError, ValueError):
    """Data, a path or an option cannot be used as given."""


class OptionError(InputError):
    """An option does not apply here. Its name is kept apart, since the command line spells it differently."""

    def __init__(self, option: str, purpose: str) -> None:
        super().__init__(option, purpose)
        self.option, self.purpose = option, purpose

    def __str__(self) -> str:
        return f"{self.option} is for {self.purpose}. Leave it out."


class TokenError(InputError):
    """A problem at one token. Its position is kept apart, so that a caller can name the line in a file."""

    def __init__(self, argument: str, sentence: int, token: int, problem: str) -> None:
        super().__init__(argument, sentence, token, problem)
        self.argument, self.sentence, self.token, self.problem = argument, sentence, token, problem

    def __str__(self) -> str:
        return f"{self.argument}[{self.sentence}][{self.token}]: {self.problem}"

    def at(self, place: str) -> InputError:
        return InputError(f"{place}, token {self.token + 1} of that sentence: {self.problem}")


class ClusterError(FewlabelError):
    """A Dask cluster cannot be reached, or cannot finish a task."""


class ModelFileError(FewlabelError, ValueError):
    """A model file is damaged, is not a model, or comes from a later release."""
