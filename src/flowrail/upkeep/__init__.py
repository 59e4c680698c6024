"""Tools for whoever keeps the rules: lint, score, import and export. No hook loads them."""
