"""The cached, filterable list of runs that the pages read."""
