"""Wording: jinja2 templates, and `notices` for the prompt hook, which cannot afford jinja2."""
