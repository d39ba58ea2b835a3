"""A Bloom filter of the items that a model has seen. It can recognise a file of them, but not a single item."""

import numpy as np

_MIN_LOG_RATIO = 7.0  # a log-likelihood ratio in nats, roughly the log odds against a false alarm
_NOTABLE_SHARE = 0.1


def bloom_filter(keys: np.ndarray) -> np.ndarray:
    """Build a filter with one hash and about a byte per distinct key, so that one in nine other keys is a false
    positive.
    """
    keys = np.unique(keys)
    bits = np.zeros(8 * (len(keys) + 2), bool)
    bits[_places(keys, len(bits))] = True
    return np.packbits(bits)


def share_seen(packed: np.ndarray, keys: np.ndarray) -> float:
    """Estimate the share of the distinct keys that are in the filter. It is 0 if that is small, or could be chance."""
    bits, keys = np.unpackbits(packed), np.unique(keys)
    if not len(keys) or not bits.any() or bits.all():
        return 0.0
    found, by_chance = float(bits[_places(keys, len(bits))].mean()), float(bits.mean())
    share = (found - by_chance) / (1 - by_chance)
    log_ratio = len(keys) * sum(p * np.log(p / q) for p, q in ((found, by_chance), (1 - found, 1 - by_chance)) if p)
    return share if share >= _NOTABLE_SHARE and log_ratio >= _MIN_LOG_RATIO else 0.0


def _places(keys: np.ndarray, n_bits: int) -> np.ndarray:
    return (keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(24)) % np.uint64(n_bits)
