"""What a shell command would do: text -> commands -> effects. Nothing here runs the command."""
