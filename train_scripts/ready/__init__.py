"""Train the models that ship with the package, each by the `recipe.toml` beside its weights."""
