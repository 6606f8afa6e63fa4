"""Facts: reading them from files, and holding them in vectors."""
