"""The child process that does the heavy work, and the parent's end of it."""
