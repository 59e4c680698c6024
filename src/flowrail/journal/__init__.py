"""One chained log of events and verdicts, and what can be learnt from it."""
