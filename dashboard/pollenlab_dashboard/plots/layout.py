"""Layout settings that several figures share."""

LEGEND_ABOVE = {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0}
MARKER_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x", "cross", "star")
TRANSPARENT = "rgba(0, 0, 0, 0)"
