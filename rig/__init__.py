"""The real Claude Code client against a scripted model, for tests, benchmarks and the demo."""
