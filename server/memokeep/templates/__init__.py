"""The product's wording.

The `.j2` files are replies to agents and people, rendered by `doors/render/replies.py`. `notices`
has short messages as plain strings, since the prompt hook cannot afford to import jinja2.
`instructions` has the prompts for a model, and `changes` names each kind of change.
"""
