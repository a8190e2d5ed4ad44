"""What every folder needs and that knows nothing of spins: errors, jobs, seeds, options and wording."""
