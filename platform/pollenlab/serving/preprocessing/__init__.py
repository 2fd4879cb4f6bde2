"""Preprocessing of images and stacks, shared by training and inference."""
