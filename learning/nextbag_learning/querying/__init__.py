"""Which bags to ask about next."""
