"""Quantitative analysis: the grains and honeydew elements in 10 g of honey."""
