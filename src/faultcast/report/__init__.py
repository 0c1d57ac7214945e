"""Results as terminal text, JSON, CSV or HTML."""
