"""Several files or sheets, as one table: those of a kind are stacked, and related ones are joined by their keys."""

from segmentation.intake.joins.combining import combine

__all__ = ["combine"]
