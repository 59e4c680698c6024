"""Asking a model which rules the work needs."""
