"""Saves chats on disk."""
