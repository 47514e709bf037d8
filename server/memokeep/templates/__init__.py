"""The product's wording.

The `.j2` files are replies to agents and people, rendered by `doors/render/replies.py`. `notices`
and `brief` have what hooks say, as plain strings, since a hook cannot afford to import jinja2.
`instructions` has the prompts for a model, and `changes` names each kind of change.
"""
