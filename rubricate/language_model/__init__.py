"""Put small questions to a user's language model. Nothing is sent unless one is given."""
