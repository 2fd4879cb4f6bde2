"""Hides JAX from the tests, as in a plain install. Keras would spend seconds importing it."""

raise ModuleNotFoundError("No module named 'jax'", name="jax")
