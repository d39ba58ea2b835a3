import numpy as np
import pytest

from fewlabel import InputError
from fewlabel.chain.decoding import Decoder
from fewlabel.kernels.chain import FORBIDDEN
from fewlabel.text.schemes import learn_scheme


@pytest.mark.parametrize(("pins", "message"), [(["O", "I-X"], "no legal"), ([None, "B-Y"], "no tag")])
def test_a_bad_pin_in_a_later_batch_is_named_by_its_place_in_the_whole_input(pins, message):
    scheme, _ = learn_scheme(["O", "B-X", "I-X"], np.array([0, 1, 2, 0, 1]), np.array([0, 5]))
    decoder = Decoder(scheme, np.where(scheme.allowed, 0, FORBIDDEN).astype(np.float32))
    with pytest.raises(InputError, match=rf"allowed\[6\]\[1\]: .*{message}"):
        decoder.possible([None] * 6 + [pins], np.array([0, 3, 5]), first=5)
