"""Tasks: the plans that /flow:approve writes, with their specs, questions and stores."""
