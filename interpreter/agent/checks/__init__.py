"""Checks that a reply is of use, and that an answer rests on what the code did."""
