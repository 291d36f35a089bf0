"""Views of stored media, made on demand. They need no model, so they never wait for a worker."""
