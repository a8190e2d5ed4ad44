"""The numerical work behind the methods."""
