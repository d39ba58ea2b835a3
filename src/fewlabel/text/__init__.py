"""Strings to tokens and word ids."""
