"""Saved chats at work: ask, stop, retry and approve, for any front end."""
