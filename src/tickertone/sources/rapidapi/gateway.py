"""Requests to RapidAPI's gateway: the key, pacing, retries, the budget and the plan's quota."""

import datetime
import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import requests
import tenacity

from tickertone.errors import InputError
from tickertone.progress import say
from tickertone.sources.rapidapi.provider import MALFORMED, Provider
from tickertone.sources.rapidapi.stamps import instant
from tickertone.sources.rapidapi.store import write_whole

KEY_VARIABLE = "RAPIDAPI_KEY"
PORT_VARIABLE = "TICKERTONE_RAPIDAPI_PORT"  # sends every request to a stand-in on this port of 127.0.0.1
_ATTEMPTS = 6  # the waits between them add up to more than a rate window of one minute
_LONGEST_WAIT = 120.0
_LONGEST_QUOTA = 31 * 24 * 3600.0
_TRANSIENT = (408, 424, 429, 500, 502, 503, 504)
_TIMEOUT = (10, 90)


class _TransientError(InputError):
    """A failure that another attempt may not meet."""


class Gateway:
    """Sends at most `budget` requests, retries included. `folder` remembers a used-up quota between runs."""

    def __init__(self, provider: Provider, budget: int, per_second: float, folder: Path) -> None:
        self.sent = 0
        self._provider = provider
        self._budget = budget
        self._pause = 1.1 / per_second  # a margin for uneven latency
        self._quota_file = folder / f"{provider.name}.quota"
        self._not_before = 0.0
        self._host = f"{provider.name}.p.rapidapi.com"
        self._key = self._read_key()
        self._session = requests.Session()
        self._origin = f"https://{self._host}"
        if port := os.environ.get(PORT_VARIABLE):
            if not port.isdecimal():
                raise InputError(f"{PORT_VARIABLE} must be a port number. Unset it to reach RapidAPI.")
            self._origin = f"http://127.0.0.1:{port}"
            self._session.trust_env = False

    def get(self, path_and_query: str) -> bytes:
        """The body of a successful JSON reply, with any echo of the key removed."""
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_TransientError),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=tenacity.wait_exponential(multiplier=2),
            before_sleep=lambda state: say(f"{self._host} failed; trying again in {state.upcoming_sleep:.0f} s."),
            reraise=True,
        )(self._attempt, path_and_query)

    def wait_for_turn(self) -> None:
        """Stop at the budget or the quota; otherwise wait until the next request may go."""
        if self.sent >= self._budget:
            raise InputError(f"This run has used its budget of {self._budget} requests (news.budget).")
        with suppress(FileNotFoundError, ValueError):
            if (reset := instant(self._quota_file.read_text(encoding="utf-8"))) > datetime.datetime.now(datetime.UTC):
                raise InputError(
                    f"Your {self._provider.name} plan has no requests left until {reset:%Y-%m-%d %H:%M} UTC, and more "
                    f"could be billed as overage. If you have changed the plan or the key, delete {self._quota_file}."
                )
        time.sleep(max(0.0, self._not_before - time.monotonic()))
        self._not_before = 0.0

    def _attempt(self, path_and_query: str) -> bytes:
        self.wait_for_turn()
        self.sent += 1
        self._not_before = time.monotonic() + self._pause
        headers = {"x-rapidapi-key": self._key, "x-rapidapi-host": self._host}
        try:
            # A redirect would carry the key to another host.
            reply = self._session.get(
                self._origin + path_and_query, headers=headers, timeout=_TIMEOUT, allow_redirects=False
            )
        except requests.RequestException as error:
            raise _TransientError(
                f"{self._host} cannot be reached ({type(error).__name__}). Check the connection."
            ) from None
        self._note_limits(reply.headers)
        body = reply.content.replace(self._key.encode(), b"<key>")
        self._raise_for_failure(reply.status_code, body)
        return body

    def _note_limits(self, headers: Mapping[str, str]) -> None:
        if _number(headers, "x-ratelimit-requests-remaining", 1) <= 0:
            seconds = min(_number(headers, "x-ratelimit-requests-reset", _LONGEST_QUOTA), _LONGEST_QUOTA)
            reset = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=seconds)
            write_whole(self._quota_file, reset.isoformat().encode())
        wait = _number(headers, "retry-after", 0)
        if _number(headers, "x-ratelimit-remaining", 1) <= 0:
            wait = max(wait, _number(headers, "x-ratelimit-reset", 1))
        self._not_before = max(self._not_before, time.monotonic() + min(wait, _LONGEST_WAIT))

    def _raise_for_failure(self, status: int, body: bytes) -> None:
        try:
            content = json.loads(body)
        except ValueError:
            content = None
        if not isinstance(content, dict):
            message = "an empty or non-JSON body"
        else:
            message = str(content.get("message") or content.get("messages") or content.get("error") or "no reason")
            if status == 200 and (content.get("status") == "ERROR" or content.get("success") is False):
                status = _inner_status(content)
            elif status == 200:
                return
        said = f"{self._provider.name} answered HTTP {status} ({' '.join(message.split())[:300]})."
        if status == 429 and "quota" in message.lower():
            raise InputError(f"{said} The plan is used up: wait until it renews, or upgrade it.")
        if status == 429:
            raise _TransientError(f"{said} Lower news.per_second.")
        if status in _TRANSIENT or status < 300:
            raise _TransientError(f"{said} The provider is failing; try again later.")
        advice = {
            401: f"RapidAPI did not accept the key. {self._how_to_get_a_key()}",
            403: f"Either your account has not subscribed to this API ({self._provider.listing}), or {KEY_VARIABLE} "
            "is wrong, or the API has been delisted; if so, choose another news.provider.",
            404: "The endpoint may have moved. Look up its path on rapidapi.com and set news.path.",
        }
        raise InputError(f"{said} {advice.get(status, 'Check the tickers, news.queries, news.path and the dates.')}")

    def _read_key(self) -> str:
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not key:
            raise InputError(f"Fetching news needs a key, and {KEY_VARIABLE} is not set. {self._how_to_get_a_key()}")
        if not re.fullmatch(r"[\w.-]+", key, re.ASCII):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has. {self._how_to_get_a_key()}")
        return key

    def _how_to_get_a_key(self) -> str:
        return (
            f"Sign up at https://rapidapi.com, subscribe to {self._provider.name} ({self._provider.listing}), copy the "
            f"X-RapidAPI-Key shown there and run `export {KEY_VARIABLE}=...`. If a colleague has pushed this dataset, "
            "`dvc pull` gets it without a key."
        )


def _inner_status(content: dict) -> int:
    """The code of an error that a provider sent under HTTP 200."""
    try:
        return int(content.get("code") or content["error"]["code"])
    except MALFORMED:
        return 400


def _number(headers: Mapping[str, str], name: str, default: float) -> float:
    value = headers.get(name, "").strip()
    return float(value) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", value) else default
