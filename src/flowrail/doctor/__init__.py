"""Whether Flow works here, and what hooks cost."""
