"""All Numba code: loops over plain arrays, writing into buffers that the caller owns."""
