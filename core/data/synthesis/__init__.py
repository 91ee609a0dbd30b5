"""Synthetic training data rendered from fonts."""
