"""Opening a saved model as an estimator."""

from fewlabel.classifier.estimator import Classifier
from fewlabel.crf import model as crf_model
from fewlabel.crf.estimator import CRF
from fewlabel.io.readers.files import PathLike
from fewlabel.io.readers.options import CLASSIFICATION
from fewlabel.modelfile import container
from fewlabel.tagger.estimator import Tagger


def load(path: PathLike) -> Tagger | Classifier | CRF:
    """Open a model that `save` or `fewlabel train` wrote. The file holds data only: no code in it is run."""
    with container.opened(path) as stored:
        if stored.header["task"] == CLASSIFICATION:
            return Classifier.from_stored(stored)
        if stored.header["task"] == crf_model.TASK:
            return CRF.from_stored(stored)
        return Tagger.from_stored(stored)
