"""Behavioural contracts, in the file format of AgentAssert."""
