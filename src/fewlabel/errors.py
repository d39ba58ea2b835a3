"""The errors that fewlabel raises on purpose. Each message names the place, the cause and the remedy."""


class FewlabelError(Exception):
    """Base class. The command line shows these as one line, with no traceback."""


class InputError(FewlabelError, ValueError):
    """Data, a path or an option cannot be used as given."""


class ModelFileError(FewlabelError, ValueError):
    """A model file is damaged, is not a model, or comes from a later release."""
