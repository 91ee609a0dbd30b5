"""Training data: data set readers and synthetic sample generation from fonts."""
