"""Build a labelled dataset from whole fields of reference slides, and review its outliers."""
