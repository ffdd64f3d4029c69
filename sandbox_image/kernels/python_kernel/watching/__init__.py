"""Notices what a block's pandas code does to the data, without changing any result."""
