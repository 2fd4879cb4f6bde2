"""Pretrained networks: their catalogue, weights, Keras models and OpenVINO graphs."""
