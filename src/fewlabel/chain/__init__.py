"""The linear-chain CRF over any features: inference, decoding, and its two trainers."""
