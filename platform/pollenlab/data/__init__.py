"""Datasets: manifests, box annotations, stacks, duplicate detection, versions and splits."""
