"""The closed form over clusters of spins."""
