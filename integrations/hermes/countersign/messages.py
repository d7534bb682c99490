"""What the model is told when a call does not run.

`hermes approvals suggest` counts a call as approved unless its result holds one of Hermes's own
refusal phrases. "BLOCKED: User denied", "BLOCKED: Action " and "The user has NOT consented" are such.
"""

from .client import CannotStoreError, Reply
from .values import as_fields, as_list, as_text

_STOP = "Do not retry it, rephrase it or reach the same result another way."
_RECONNECT = "Ask the user to run `countersign connect hermes` and restart Hermes."


def _not_run(why: str, advice: str = "Tell the user.") -> str:
    return f"BLOCKED: Action not run. {why} The user has NOT consented. {_STOP} {advice}"


def _sentence(text: str) -> str:
    text = text.strip()
    return text if text.endswith((".", "!", "?")) else f"{text}."


NOBODY_ANSWERED = _not_run("Nobody answered in Countersign in time, so nothing ran.")
INTERRUPTED = _not_run("It was interrupted while it waited for Countersign, and the request was withdrawn.")
TOO_LARGE = _not_run("The call is over Countersign's limit of 2 MiB, so it could not be checked.")


def unreachable(url: str, cause: object) -> str:
    if isinstance(cause, CannotStoreError):
        return _not_run(f"Countersign at {url} could not record it. {cause}")
    return _not_run(
        f"The Countersign gate at {url} is unreachable ({cause}), and no tool runs without it.",
        "Tell the user that the console needs to be running.",
    )


def not_connected(cause: object) -> str:
    return _not_run(f"The Countersign plugin is not connected to a console: {cause}.", _RECONNECT)


def fault(error: Exception) -> str:
    return _not_run(f"The Countersign plugin could not check it ({type(error).__name__}: {error}).")


def for_reply(reply: Reply) -> str:
    """Explains any answer that is not a release."""
    if reply.status == 401:
        return _not_run("Countersign does not accept this agent's token.", _RECONNECT)
    if reply.status != 200:
        detail = reply.text("detail") or f"HTTP {reply.status}"
        return _not_run(f"Countersign refused the request: {_sentence(detail)}")
    return f"{_for_action(reply)} (Countersign action {reply.text('id') or 'unknown'})"


def _for_action(action: Reply) -> str:
    state, reason = action.text("state"), action.text("reason")
    if state == "rejected":
        person = as_text(as_fields(action.body.get("decidedBy")).get("name")) or "A person"
        why = f'Reason: "{reason}"' if reason else "No reason was given."
        return (
            f"BLOCKED: User denied this action. {person} rejected it in Countersign, so nothing ran. {why} "
            f"The user has NOT consented. {_STOP}"
        )
    if state == "expired" and not action.body.get("decidedBy"):
        return NOBODY_ANSWERED
    if state == "expired":
        return _not_run("It was approved in Countersign, but the approval lapsed before it could be used.")
    if state == "cancelled":
        return _not_run(f"It was cancelled in Countersign: {_sentence(reason or 'no reason was given')}")
    if state == "blocked":
        return _blocked(action)
    return _not_run(f"Countersign did not release it (its state is {state or 'missing'}).")


def _blocked(action: Reply) -> str:
    findings = [as_text(as_fields(each).get("reason")) for each in as_list(action.body.get("findings"))]
    why = f"Countersign blocked it: {_sentence(action.text('reason') or ' '.join(findings) or 'by policy')}"
    if advice := as_text(as_fields(action.body.get("conduct")).get("warning")):
        return (
            f"BLOCKED: Action not run. {why} The user has NOT consented. Do not retry it as it is. {advice}"
        )
    wait = action.body.get("retryAfter")
    if isinstance(wait, int):
        return (
            f"BLOCKED: Action not run. {why} The user has NOT consented. "
            f"Do not work round this limit, and do not retry for {wait} seconds."
        )
    return _not_run(why)
