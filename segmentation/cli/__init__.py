"""The command line: options in, library calls out. Heavy imports wait until a command runs."""

from segmentation.cli import databases, measuring, segmenting, serve
from segmentation.cli.group import main

__all__ = ["databases", "main", "measuring", "segmenting", "serve"]
