"""Three figures of Sutton and Barto's book, beside values that others have found."""
