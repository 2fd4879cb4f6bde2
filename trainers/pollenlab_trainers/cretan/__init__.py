"""The recipe and the study of Tsiknakis et al. 2022.

The paper is "Pollen Grain Classification Based on Ensemble Transfer Learning on the Cretan Pollen
Dataset". Section and table numbers in this package refer to it.
"""
