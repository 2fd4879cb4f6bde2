"""The command-line interface: each command parses its options, calls `Lab` and prints a result."""
