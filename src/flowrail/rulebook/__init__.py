"""Reading a `.rulebook/` folder as Flow's tasks and notes."""
