"""Hands `/upkeep WORDS` to `hermes-upkeep reply`, and answers with what that prints.

The program decides what the words mean, and whether their sender may ask. Hermes calls a
command only for people whom it lets in.
"""

import asyncio
import json
import subprocess
from contextvars import ContextVar
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).absolute().parent
TIMEOUT_SECONDS = 90

# Hermes does not tell a command who sent it. It does tell a hook, earlier in the same task.
SOURCE: ContextVar[Any] = ContextVar("hermes_upkeep_source", default=None)


def note_source(event: Any = None, **_: Any) -> None:
    """Called for strangers too, so it runs nothing and leaves the message as it is."""
    SOURCE.set(getattr(event, "source", None))


def sender() -> str:
    """What is known of who sent the message, as JSON."""
    source = SOURCE.get()
    known = {}
    for field in ("platform", "chat_id", "chat_type", "user_id", "profile"):
        value = getattr(source, field, None)
        if value is not None:
            known[field] = str(getattr(value, "value", value))
    return json.dumps(known)


def program() -> list[str]:
    """`setup` writes down where it is, since a gateway's PATH is short."""
    file = FOLDER / "command.json"
    if not file.exists():
        return ["hermes-upkeep"]
    return list(json.loads(file.read_text(encoding="utf-8")))


async def upkeep(words: str) -> str:
    """Never raises: Hermes would log that, and tell nobody."""
    try:
        home = str(FOLDER.parent.parent)
        done = await asyncio.to_thread(
            subprocess.run,
            [*program(), "reply", "--home", home, "--sender", sender(), "--", words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return (
            f"hermes-upkeep was stopped after {TIMEOUT_SECONDS} s. "
            "Send `/upkeep status` to see how things stand."
        )
    except (OSError, ValueError, TypeError) as error:
        return (
            f"hermes-upkeep could not be started ({type(error).__name__}). "
            "Run `hermes-upkeep setup` on the machine that runs Hermes."
        )
    answer = done.stdout.decode("utf-8", errors="replace").strip()
    return answer or f"hermes-upkeep said nothing (exit code {done.returncode})."


def register(ctx: Any) -> None:
    ctx.register_hook("pre_gateway_dispatch", note_source)
    ctx.register_command(
        "upkeep",
        upkeep,
        description="Answer an upkeep briefing: fix 1, show 2, undo, status",
        args_hint="[reply]",
    )
