"""One package for each thing that secmt does for a user."""
