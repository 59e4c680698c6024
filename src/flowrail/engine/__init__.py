"""What happens on each event."""
