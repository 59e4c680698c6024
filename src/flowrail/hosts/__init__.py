"""The only code that knows a host's JSON, and the transports that carry it."""
