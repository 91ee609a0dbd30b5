"""The Art screen."""
