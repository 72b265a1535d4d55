"""The papers' experiments. Each command trains what is missing and rewrites its part of docs/results.md."""
