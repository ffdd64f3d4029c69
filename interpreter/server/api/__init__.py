"""OpenAI's API, for programs that speak it. A container is a chat, and a response a turn."""
