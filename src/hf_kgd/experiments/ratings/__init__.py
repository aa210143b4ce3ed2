"""Human ratings, as in Tables 4 and 5 of the SKT paper: their files, and their raw and calibrated means."""
