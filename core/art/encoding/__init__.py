"""The encoder that selects a character and two colors for each cell."""
