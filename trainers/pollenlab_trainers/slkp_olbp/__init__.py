"""The recipe and the study of Wang, Wang and Wang 2021: 3D descriptors and a small network."""
