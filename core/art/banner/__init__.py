"""Banners: large text in solid blocks, optionally with a logo."""
