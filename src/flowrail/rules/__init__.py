"""Rules: reading them, choosing them, and recording who has seen them."""
