"""From a table in any coding to variables and spins."""
