"""Opening a saved model as an estimator."""

from fewlabel.modelfile import container
from fewlabel.readers.files import PathLike
from fewlabel.tagger.estimator import Tagger


def load(path: PathLike) -> Tagger:
    """Open a model that `save` or `fewlabel train` wrote. The file holds data only: no code in it is run."""
    with container.opened(path) as stored:
        return Tagger.from_stored(stored)
