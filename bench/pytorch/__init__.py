"""PyTorch's side of the races against it. These run in its environment."""
