"""The files that a user reads. They show a run's results, and derive none."""
