"""Models on a server with OpenAI's chat API, such as llama.cpp, LM Studio or vLLM."""
