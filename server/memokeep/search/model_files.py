"""Finding, fetching and repairing a model's files."""

import os
import re
import shutil
from collections.abc import Callable
from glob import glob
from typing import Any

from memokeep.errors import ModelNotFetched, ModelUnavailable
from memokeep.system import files

Register = Callable[[str, str], None]


# Where the ONNX file may be, in a model that fastembed does not list.
_LAYOUTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


def load(kind: Any, register: Register, name: str, cache: str, download: bool) -> tuple[Any, str]:
    """An instance of the fastembed class `kind`, and what tells it from any other model.

    Without `download` the network is left alone.
    """
    folder = os.path.join(cache, "models", re.sub(r"[^\w.-]+", "--", name).strip(".-"))
    local = os.path.expanduser(name) if name.startswith(("/", "~")) else None
    aliases = _aliases(kind, register, name)

    def attempt(*, offline: bool) -> tuple[Any, str]:
        failures = []
        for alias in aliases:
            try:
                return _instance(kind, alias, folder, local, offline), alias + _stamp(local)
            except Exception as error:  # onnxruntime and the hub client share no base class.
                failures.append(error)
        raise _failure(name, failures[0], local, folder, offline)

    try:
        return attempt(offline=True)
    except ModelUnavailable:
        if local or not download:
            raise
    with files.lock(folder + ".lock"):
        try:
            return attempt(offline=True)  # Another process may have fetched it meanwhile.
        except ModelUnavailable:
            if _onnx_files(folder):
                shutil.rmtree(folder, ignore_errors=True)
            return attempt(offline=False)


def _aliases(kind: Any, register: Register, name: str) -> list[str]:
    known = {model["model"].lower() for model in kind.list_supported_models()}
    if name.lower() in known:
        return [name]
    aliases = [f"{name}:{layout}" for layout in _LAYOUTS]
    for alias, layout in zip(aliases, _LAYOUTS, strict=True):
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


def _onnx_files(folder: str) -> list[str]:
    return sorted(glob("**/*.onnx", root_dir=folder, recursive=True))


def _stamp(local: str | None) -> str:
    """A folder keeps its name when another model is put in it."""
    found = [os.stat(os.path.join(local, path)) for path in _onnx_files(local)] if local else []
    return "".join(f" {file.st_size}:{file.st_mtime_ns}" for file in found)


def _failure(
    name: str, error: Exception, local: str | None, folder: str, offline: bool
) -> ModelUnavailable:
    """Explain why a model did not load."""
    if local:
        detail = str(error).strip().partition("\n")[0][:200].rstrip(".")
        step = "Its folder needs an ONNX file and the tokenizer's files."
        cause = f"does not load ({detail}). {step}"
    elif not offline:
        step = "Check its name and the network, then run `memokeep warmup`."
        cause = f"could not be downloaded. {step}"
    elif _onnx_files(folder):
        cause = "is damaged. `memokeep warmup` fetches it again."
    else:
        step = "The server fetches it, as does `memokeep warmup`."
        return ModelNotFetched(f"the model {name} has not arrived yet. {step}")
    return ModelUnavailable(f"the model {name} {cause}")
