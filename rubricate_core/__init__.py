"""All of rubricate that needs neither torch nor transformers.

A document goes one way: `reading`, `text`, a network's scores, `sections` and `titles` or `roles`. The scores come
from `runtime` for a `ready` model, and from the `modeling_*` packages for any model.
"""
