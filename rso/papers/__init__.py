"""What is particular to the papers that rso reproduces."""
