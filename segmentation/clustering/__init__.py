"""K-means on plain arrays: the sweep over K, and the assignment of points to centres."""

from segmentation.clustering.kmeans import Fit, distances, nearest, sweep
from segmentation.clustering.silhouette import silhouettes

__all__ = ["Fit", "distances", "nearest", "silhouettes", "sweep"]
