"""The HTTP API, its jobs and the web app."""
