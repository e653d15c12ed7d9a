"""Qt Linguist's `.ts` catalogues."""
