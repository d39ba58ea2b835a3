"""JESS-CM (Suzuki and Isozaki, 2008) and its supervised baseline, as published."""
