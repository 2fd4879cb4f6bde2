"""Operating-system services: atomic files, processes, threads, GPUs, users and progress."""
