"""Fonts, scripts, tokenizers and language models."""
