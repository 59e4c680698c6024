"""Checks: a tool call or an edit goes in, and a verdict comes out."""
