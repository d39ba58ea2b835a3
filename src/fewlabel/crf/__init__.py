"""A drop-in replacement for `sklearn_crfsuite.CRF`, built on the trainers and the decoder in `chain`."""
