"""Terminal output outside the app."""
