"""Small helpers that know nothing of the rest. Any layer may use them."""
