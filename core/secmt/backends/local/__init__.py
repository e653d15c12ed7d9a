"""A model in this process: loading, generation and training. The only code that imports torch."""
