"""Finding, fetching and repairing a model's files."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from typing import Any

from memokeep import files
from memokeep.errors import ModelUnavailable

Register = Callable[[str, str], None]


def load(
    kind: Any, register: Register, layouts: Sequence[str], name: str, cache: str, download: bool
) -> Any:
    """An instance of the fastembed class `kind`. Without `download` the network is left alone.

    `layouts` are the places an ONNX file may have in a model that fastembed does not list.
    """
    folder = os.path.join(cache, "models", re.sub(r"[^\w.-]+", "--", name).strip(".-"))
    local = os.path.expanduser(name) if name.startswith(("/", "~")) else None
    aliases = _aliases(kind, register, layouts, name)

    def attempt(*, offline: bool) -> Any:
        failures = []
        for alias in aliases:
            try:
                return _instance(kind, alias, folder, local, offline)
            except Exception as error:  # onnxruntime and the hub client share no base class.
                failures.append(error)
        raise ModelUnavailable(f"the model {name} {_cause(failures[0], local, folder, offline)}")

    try:
        return attempt(offline=True)
    except ModelUnavailable:
        if local or not download:
            raise
    with files.lock(folder + ".lock"):
        try:
            return attempt(offline=True)  # Another process may have fetched it meanwhile.
        except ModelUnavailable:
            if _holds_model(folder):
                shutil.rmtree(folder, ignore_errors=True)
            return attempt(offline=False)


def _aliases(kind: Any, register: Register, layouts: Sequence[str], name: str) -> list[str]:
    known = {model["model"].lower() for model in kind.list_supported_models()}
    if name.lower() in known:
        return [name]
    aliases = [f"{name}:{layout}" for layout in layouts]
    for alias, layout in zip(aliases, layouts, strict=True):
        if alias.lower() not in known:
            register(alias, layout)
    return aliases


def _instance(kind: Any, alias: str, folder: str, local: str | None, offline: bool) -> Any:
    if not offline:
        # Left to itself, fastembed retries for 40 seconds when there is no network.
        description = kind._get_model_description(alias)
        kind.download_model(description, folder, retries=1)
    return kind(
        alias,
        cache_dir=folder,
        threads=1,
        enable_cpu_mem_arena=False,
        local_files_only=True,
        specific_model_path=local,
    )


def _holds_model(folder: str) -> bool:
    return any(name.endswith(".onnx") for _, _, names in os.walk(folder) for name in names)


def _cause(error: Exception, local: str | None, folder: str, offline: bool) -> str:
    detail = str(error).strip().partition("\n")[0][:200].rstrip(".")
    if local:
        return f"does not load ({detail}). Its folder needs an ONNX file and the tokenizer's files."
    if not offline:
        return (
            "could not be downloaded. Check its name and the network, then run `memokeep warmup`."
        )
    if _holds_model(folder):
        return "is damaged. `memokeep warmup` fetches it again."
    return "has not arrived yet. `memokeep warmup` fetches it."
