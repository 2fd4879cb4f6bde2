"""The "Data" page: add datasets and inspect them."""
