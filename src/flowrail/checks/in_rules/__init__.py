"""The checks that a team writes in its rules."""
