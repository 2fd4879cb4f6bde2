"""Fine-tune DINOv2 on many pollen taxa, to make the encoder that ships with the package."""
