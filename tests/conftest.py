import pytest
from hypothesis import settings

from fewlabel import Tagger
from tests.language import sample

# The first example of a property may wait for a kernel to compile.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tagger():
    """Trained with every stage, on the made-up language."""
    return Tagger().fit(*sample(80, seed=1), raw=sample(6000, seed=2)[0])
