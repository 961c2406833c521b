"""What all compiled code shares: how it is compiled, its lanes and its random numbers."""
