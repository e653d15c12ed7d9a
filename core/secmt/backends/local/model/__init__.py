"""A model as it is loaded: its tokens, layers, attention and adapter."""
