"""A conversation's files and variables, which outlast the sandboxes that hold them."""
