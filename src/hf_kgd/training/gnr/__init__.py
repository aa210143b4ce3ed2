"""Training the Globally Normalized Reader."""
