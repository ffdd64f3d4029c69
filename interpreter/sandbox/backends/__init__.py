"""The places where a sandbox can run."""
