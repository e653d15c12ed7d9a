"""What secmt stores, each with a schema and a format version of its own."""
