"""The `Classifier` protocol, its built-in implementations and their registry."""
