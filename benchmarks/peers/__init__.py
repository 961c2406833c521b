"""Other ways to run the same learning."""
