"""Tasks run with and without the rules, in the real client."""
