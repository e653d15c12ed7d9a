"""Tables with a column for each language."""
