"""Image loading, color spaces, filters and preprocessing."""
