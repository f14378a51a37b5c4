"""The four fast kernels, for use on their own."""
