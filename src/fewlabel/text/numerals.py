"""Normalising whole numbers in a feature column. One missing value makes a data frame write them all as 1.0."""


def as_feature(cell: str) -> str:
    return cell[:-2] if cell[-2:] == ".0" and cell[:-2].removeprefix("-").isdecimal() else cell
