"""A network with one hidden layer, and four ways to train it."""

from faultcast.learners.network.estimator import NetworkClassifier

__all__ = ["NetworkClassifier"]
