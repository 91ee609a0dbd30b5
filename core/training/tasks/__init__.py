"""Training tasks: the data, loss and validation of each model kind."""
