"""What every folder needs: errors, jobs, seeds, options and wording."""
