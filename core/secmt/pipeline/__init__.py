"""The one road from a unit to a checked draft."""
