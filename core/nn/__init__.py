"""Neural networks from first principles: layers, losses, optimizers and the model file."""
