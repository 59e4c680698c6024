"""Ranking rules against a text, at once and with no model."""
