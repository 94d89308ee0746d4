import gzip
import traceback

import pytest

from tests.sources.live.datasets import collected, contents, live
from tests.sources.live.rapidapi_stand_in import KEY
from tests.sources.live.server import Answer, StandIn
from tickertone.errors import InputError
from tickertone.sources.rapidapi import open_provider
from tickertone.sources.rapidapi.gateway import KEY_VARIABLE, PORT_VARIABLE, Gateway

ASK = "/v1/symbols/news?ticker_slug=aaa&date_start=2024-01-01&date_end=2024-01-09&page_number=1"
FINAL = {
    "did not accept the key": Answer(401, {"message": "Invalid API key. Go to the docs for more info."}),
    "not subscribed.*is wrong.*delisted": Answer(403, {"message": "You are not subscribed to this API."}),
    "does not exist.*news.path": Answer(404, {"message": "Endpoint '/v1/symbols/news' does not exist"}),
    "MONTHLY quota.*used up": Answer(429, {"message": "You have exceeded the MONTHLY quota for Requests"}),
    "DAILY quota.*used up": Answer(429, {"message": "You have exceeded the DAILY quota for Requests"}),
    "400.*Bad country": Answer(400, {"success": False, "code": 400, "message": "Bad country", "fields": ["country"]}),
    "400.*Missing query": Answer(200, {"status": "ERROR", "error": {"message": "Missing query", "code": 400}}),
    "400.*Bad range": Answer(200, {"success": False, "message": "Bad range"}),
}
PASSING = {
    "per second.*news.per_second": Answer(429, {"message": "You have exceeded the rate limit per second"}),
    "per minute.*news.per_second": Answer(429, {"message": "You have exceeded the rate limit per minute"}),
    "Too many requests": Answer(429, {"message": "Too many requests"}),
    "504.*timed out": Answer(504, {"messages": "The request to the API has timed out.", "info": "Your Client"}),
    "424": Answer(424, {"message": "Failed dependency"}),
    "500.*Oops": Answer(200, {"status": "ERROR", "error": {"message": "Oops", "code": 500}}),
    "204.*empty": Answer(204),
    "200.*empty": Answer(200),
    "200.*non-JSON": Answer(200, "<html>Maintenance</html>"),
    "cannot be reached .ConnectionError": Answer(0),
    "cannot be reached .ChunkedEncodingError": Answer(200, '{"data": [', {"Content-Length": 999}),
}

pytestmark = pytest.mark.usefixtures("in_study", "waits")


@pytest.fixture
def new_gateway(tmp_path):
    return lambda budget=100, per_second=1000: Gateway(
        open_provider("seeking-alpha-finance"), budget, per_second, tmp_path
    )


@pytest.mark.parametrize("message", FINAL)
def test_a_refusal_is_named_and_never_retried(rapidapi, new_gateway, message):
    rapidapi.interfere = lambda call: FINAL[message]
    with pytest.raises(InputError, match=message):
        new_gateway().get(ASK)
    assert len(rapidapi.calls) == 1


@pytest.mark.parametrize("message", PASSING)
def test_a_passing_failure_is_retried_and_a_lasting_one_named(rapidapi, new_gateway, waits, message):
    rapidapi.interfere = lambda call: PASSING[message] if len(rapidapi.calls) == 1 else None
    assert b"AAA story" in new_gateway().get(ASK)
    assert max(waits) > 1
    waits.clear()
    rapidapi.interfere = lambda call: PASSING[message]
    with pytest.raises(InputError, match=message):
        new_gateway().get(ASK)
    assert len(rapidapi.calls) == 2 + 6
    assert sum(waits) > 60


def test_requests_are_paced(new_gateway, waits):
    gateway = new_gateway(per_second=0.1)
    gateway.get(ASK)
    gateway.get(ASK)
    assert 10 < waits[-1] <= 11


@pytest.mark.parametrize("headers", [{"Retry-After": 30}, {"X-RateLimit-Remaining": 0, "x-ratelimit-reset": 30}])
def test_the_gateway_can_ask_for_a_longer_wait(rapidapi, new_gateway, waits, headers):
    rapidapi.interfere = lambda call: Answer(200, {"data": []}, headers)
    gateway = new_gateway()
    gateway.get(ASK)
    gateway.get(ASK)
    assert 29 < waits[-1] <= 30


def test_retries_count_against_the_budget(rapidapi, new_gateway):
    rapidapi.interfere = lambda call: Answer(503)
    with pytest.raises(InputError, match="budget of 3 requests"):
        new_gateway(budget=3).get(ASK)
    assert len(rapidapi.calls) == 3


def test_no_run_goes_into_overage_until_the_quota_renews(rapidapi, new_gateway, tmp_path):
    rapidapi.quota = 1
    gateway = new_gateway()
    gateway.get(ASK)
    for this_run_or_the_next in (gateway, new_gateway()):
        with pytest.raises(InputError, match=r"no requests left until.*overage.*delete"):
            this_run_or_the_next.get(ASK)
    assert rapidapi.quota == 0
    (tmp_path / "seeking-alpha-finance.quota").write_text("2024-01-01T00:00:00+00:00")
    assert new_gateway().get(ASK)


def test_headers_that_are_not_the_plan_quota_stop_nothing(rapidapi, new_gateway):
    headers = {"x-ratelimit-rapid-free-plans-hard-limit-remaining": 0, "x-ratelimit-requests-remaining": "n/a"}
    rapidapi.interfere = lambda call: Answer(200, {"data": []}, headers)
    gateway = new_gateway()
    assert gateway.get(ASK) == gateway.get(ASK)


@pytest.mark.parametrize("key", ["", " ", "two\nlines", "“quoted”"])
def test_a_missing_or_mangled_key_says_how_to_get_one(rapidapi, monkeypatch, new_gateway, key):
    monkeypatch.setenv(KEY_VARIABLE, key)
    with pytest.raises(InputError, match=r"Sign up at https://rapidapi\.com.*export RAPIDAPI_KEY") as raised:
        new_gateway()
    assert not key.strip() or key not in raised.value.message
    assert rapidapi.calls == []


def test_the_key_follows_no_redirect(rapidapi, new_gateway):
    with StandIn() as elsewhere:
        rapidapi.interfere = lambda call: Answer(302, headers={"Location": f"http://127.0.0.1:{elsewhere.port}/"})
        with pytest.raises(InputError, match="HTTP 302"):
            new_gateway().get(ASK)
    assert elsewhere.calls == []


@pytest.mark.parametrize("news", [{"host": "127.0.0.1"}, {"path": "@127.0.0.1/x"}, {"path": "//127.0.0.1/x"}])
def test_params_cannot_name_a_host(news):
    with pytest.raises(InputError, match=r"Fix params\.yaml"):
        live(news=news)


def test_the_stand_in_is_named_by_a_port_only(monkeypatch, new_gateway):
    monkeypatch.setenv(PORT_VARIABLE, "eighty")
    with pytest.raises(InputError, match="must be a port number"):
        new_gateway()


def test_an_echoed_key_reaches_no_file_log_or_error(rapidapi, in_study, capfd):
    echoes = [Answer(200, {"data": [], "key": KEY}), Answer(403, {"message": f"{KEY} is not subscribed"})]
    rapidapi.interfere = lambda call: echoes.pop(0)
    with pytest.raises(InputError, match="<key> is not subscribed") as raised:
        collected()
    files = [gzip.decompress(body) if path.suffix == ".gz" else body for path, body in contents(in_study).items()]
    assert sum(b"<key>" in body for body in files) == 2  # the store and the archive
    assert not any(KEY.encode() in body for body in files)
    assert KEY not in "".join([*traceback.format_exception(raised.value), *capfd.readouterr()])
