"""Text recognition: from line images to characters with probabilities."""
