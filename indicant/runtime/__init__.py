"""What work runs on: compiled kernels, devices, decision diagrams, progress, the terminal and the garbage collector."""
