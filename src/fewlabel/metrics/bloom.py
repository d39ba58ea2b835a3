"""A blurred record of which items a model has seen: enough to recognise a file of them, but not a single one."""

import numpy as np

_SURE = 7.0  # in nats: about the odds against a false alarm
_NOTABLE_SHARE = 0.1


def bloom_filter(keys: np.ndarray) -> np.ndarray:
    """About a byte per distinct key, so that one in nine of all other keys seems to be among them."""
    keys = np.unique(keys)
    bits = np.zeros(8 * (len(keys) + 2), bool)
    bits[_places(keys, len(bits))] = True
    return np.packbits(bits)


def share_seen(sketch: np.ndarray, keys: np.ndarray) -> float:
    """About what share of the distinct keys went into the sketch; 0 if that is small, or could be chance."""
    bits, keys = np.unpackbits(sketch), np.unique(keys)
    if not len(keys) or not bits.any() or bits.all():
        return 0.0
    found, by_chance = float(bits[_places(keys, len(bits))].mean()), float(bits.mean())
    share = (found - by_chance) / (1 - by_chance)
    surprise = len(keys) * sum(p * np.log(p / q) for p, q in ((found, by_chance), (1 - found, 1 - by_chance)) if p)
    return share if share >= _NOTABLE_SHARE and surprise >= _SURE else 0.0


def _places(keys: np.ndarray, n_bits: int) -> np.ndarray:
    return (keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(24)) % np.uint64(n_bits)
