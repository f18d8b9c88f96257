"""What quantization costs in accuracy, and gains in size and in decoding."""
