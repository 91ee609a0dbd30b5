"""Text detection: from an image to the regions that contain text."""
