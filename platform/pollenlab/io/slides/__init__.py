"""Read regions of slide scans and of microscope makers' files, at a chosen resolution."""
