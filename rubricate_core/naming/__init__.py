"""Label sections with a user's own names for them, without examples."""
