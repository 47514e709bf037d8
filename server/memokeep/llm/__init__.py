"""Optional generative models: instructions and data go out, and a JSON object comes back."""

from memokeep.llm.client import Llm

__all__ = ["Llm"]
