"""maturin, after building the `sieva` executable into the package: it is the worker, and the command.

SIEVA_PROFILE names the cargo profile. The default is `release`.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin
from maturin import get_requires_for_build_wheel, prepare_metadata_for_build_wheel

__all__ = ["build_wheel", "get_requires_for_build_wheel", "prepare_metadata_for_build_wheel"]


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    profile = os.environ.get("SIEVA_PROFILE", "release")
    command = [
        "cargo",
        "build",
        "--locked",
        "--profile",
        profile,
        "-p",
        "sieva-cli",
        "--message-format=json-render-diagnostics",
    ]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    (executable,) = filter(None, (json.loads(message).get("executable") for message in messages))
    folder = Path("python/sieva/bin")
    folder.mkdir(exist_ok=True)
    shutil.copy(executable, folder)
    settings = {"maturin.build-args": f"--locked --profile {profile}", **(config_settings or {})}
    return str(maturin.build_wheel(wheel_directory, settings, metadata_directory))
