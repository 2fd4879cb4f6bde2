"""Many samples at once: the comparison of spectra, and the table of a season."""
