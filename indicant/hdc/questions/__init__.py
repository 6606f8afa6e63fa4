"""Questions: reading them in each of their syntaxes, and answering them from the facts."""
