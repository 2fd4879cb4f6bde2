"""The columns that labels tables and box tables share, with their alternative headings."""

SCALE_COLUMNS = {
    "file": ("filename", "path", "filepath", "image", "image_name", "image_file", "image_path"),
    "um_per_px": (
        "µm_per_px",
        "um/px",
        "µm/px",
        "um_per_pixel",
        "µm_per_pixel",
        "µm/pixel",
        "microns_per_pixel",
        "scale (µm/px)",
        "scale (um/px)",
        "pixel size (µm)",
        "pixel size (um)",
    ),
}
GRAIN_COLUMNS = {
    **SCALE_COLUMNS,
    "label": ("class", "taxon", "species", "class_name", "label_name", "category"),
    "slide": ("slide_id", "slide_name", "slide_no", "slide_nr", "slide_number"),
    "field": (),
}
