"""Message catalogues in JSON: i18next, WebExtensions and ARB."""
