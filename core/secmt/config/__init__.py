"""What a user can ask for: plans, protocols, modes, presets and requests."""
