"""The gated workflow: phases, task files and focus claims."""
