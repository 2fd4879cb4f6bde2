"""The Keras fit loop and its input pipeline. Any backend works, and TensorFlow is the default."""
