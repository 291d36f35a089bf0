"""The routes. A view checks the request, calls the store, and shapes the reply."""
