"""The built-in environments. Each is written just as a user's file is."""
