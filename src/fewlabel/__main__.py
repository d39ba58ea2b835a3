import sys

from fewlabel.cli import program

sys.exit(program())
