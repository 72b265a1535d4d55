"""One run of a trainer: its flags, its loop, its folder and its card."""
