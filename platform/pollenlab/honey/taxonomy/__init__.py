"""The table of taxa: names and synonyms, nectar status, representation and look-alike groups."""
