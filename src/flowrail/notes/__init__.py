"""The project's memory: learnings, patterns and decisions."""
