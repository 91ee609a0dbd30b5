"""Widgets that the screens share. They render state and compute only their own layout."""
