"""The two trainers, the loop that both use, and scoring."""
