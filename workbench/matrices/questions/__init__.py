"""What can be asked of a covariance matrix, or of all the completions of a partial one."""
