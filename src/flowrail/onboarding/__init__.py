"""What a project is made of, what Flow offers it, and keeping that up to date."""
