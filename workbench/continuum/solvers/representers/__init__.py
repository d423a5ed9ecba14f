"""What the three solvers that look for a representer share: its parts, its equations and their solution."""
