"""The linear-chain CRF over any features: inference, decoding, the HMM step, and its two trainers."""
