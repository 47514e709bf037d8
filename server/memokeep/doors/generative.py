"""The generative model that the person has configured, if any."""

import os

from memokeep.llm import Llm
from memokeep.settings import Settings


def chosen_llm(chosen: Settings) -> Llm | None:
    choices, key = chosen.choices, os.environ.get("MEMOKEEP_LLM_KEY", "")
    return (
        Llm(choices.llm_api, choices.llm_model, choices.llm_url, key) if choices.llm_api else None
    )
