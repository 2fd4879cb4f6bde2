"""A user's own ONNX or Keras image encoder, as the frozen recipes' feature extractor."""
