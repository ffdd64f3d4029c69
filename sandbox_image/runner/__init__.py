"""PID 1 of a sandbox: it owns the channel to the host and supervises the kernels."""
