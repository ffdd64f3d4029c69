"""The proof that a sandbox gives before any code or file enters it."""
