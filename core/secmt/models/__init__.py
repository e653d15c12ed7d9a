"""Finding and downloading models and adapters."""
