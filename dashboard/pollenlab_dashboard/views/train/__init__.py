"""The "Train and search" page: start jobs and monitor them."""
