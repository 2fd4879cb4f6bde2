"""The frozen recipe and its variants: cached pretrained features under a kernel ridge head."""
