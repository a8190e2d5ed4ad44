"""Whether rows depend on each other in time, and by how much."""
