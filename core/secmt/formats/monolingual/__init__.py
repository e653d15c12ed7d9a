"""What the formats share whose translation is a second file: a twin with the same keys or structure."""
