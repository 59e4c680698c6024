"""Team rules that reach a coding agent when they matter, and gates that hold."""

__version__ = "0.1.0"
