"""A vision-language model behind an OpenAI-compatible server, as a module for any slot."""
