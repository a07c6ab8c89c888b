"""Low-rank matrices, sparse matrices, the truncated SVD and the compiled kernels."""
