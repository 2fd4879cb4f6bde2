"""One package for each page. Its `page` module is the entry point."""
