"""Layout analysis: blocks, paragraphs and reading order."""
