"""Users' files: load each on its own, see what it reads, and tell when it has changed."""
