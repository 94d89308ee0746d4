import functools
import hashlib
import http.server
import io
import json
import tarfile
import threading

import pandas as pd
import pytest

from tickertone.errors import InputError
from tickertone.sources import downloads, stocknet

FILES = {
    "StockTable": "Sector\tSymbol\tCompany\nTools\t$ACME\tThe Acme Holdings Inc.\n",
    "price/raw/ACME.csv": "Date,Open,High,Low,Close,Adj Close,Volume\n2015-01-05,10,11,9,10.5,10,100\n"
    "2015-01-06,null,null,null,null,null,null\n",
    "tweet/raw/ACME/2015-01-05": json.dumps(
        {
            "created_at": "Mon Jan 05 21:01:35 +0000 2015",
            "text": "$ACME up",
            "retweet_count": 0,
            "retweeted_status": {"retweet_count": 7, "favorite_count": 2},
            "user": {"id_str": "1", "followers_count": 40},
        }
    ),
}


def pack(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"commit/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))
    return path


@pytest.fixture
def pinned(monkeypatch):
    digests = {name: hashlib.sha256(content.encode()).hexdigest() for name, content in FILES.items()}
    monkeypatch.setattr(stocknet, "DIGEST", stocknet.digest_of(digests))


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("TICKERTONE_CACHE", str(tmp_path / "cache"))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_an_archive_is_downloaded_once_and_read(tmp_path, server, pinned):
    upstream = pack(tmp_path / "upstream.tar.gz", FILES | {"price/preprocessed/ACME.txt": "ignored"})
    downloads.fetch(f"{server}/upstream.tar.gz", "stocknet.tar.xz")
    upstream.unlink()
    data = stocknet.read_archive(downloads.fetch(f"{server}/upstream.tar.gz", "stocknet.tar.xz"))
    assert data.prices["close"].tolist() == [10.5]
    assert data.texts["published_at"].tolist() == [pd.Timestamp("2015-01-05 21:01:35Z")]
    assert data.names == {"ACME": ["Acme"]} and data.sectors == {"ACME": "Tools"}
    assert data.texts.loc[0, ["author", "retweets", "likes", "followers"]].tolist() == ["1", 7, 2, 40]
    assert data.texts["counted_at"].equals(data.texts["published_at"])


def test_a_changed_or_cut_archive_is_refused(tmp_path, pinned):
    changed = pack(tmp_path / "changed.tar.gz", {name: text.replace("10.5", "10.6") for name, text in FILES.items()})
    (tmp_path / "cut.tar.gz").write_bytes(changed.read_bytes()[:150])
    for path in (changed, tmp_path / "cut.tar.gz"):
        with pytest.raises(InputError, match="not the pinned version"):
            stocknet.read_archive(path)


def test_a_failed_download_and_an_empty_mirror_say_what_to_do(tmp_path, server, monkeypatch):
    with pytest.raises(InputError, match="set TICKERTONE_MIRROR"):
        downloads.fetch(f"{server}/absent", "absent")
    monkeypatch.setenv("TICKERTONE_MIRROR", str(tmp_path))
    with pytest.raises(InputError, match="absent is missing"):
        downloads.fetch(f"{server}/absent", "absent")


def test_the_real_archive_matches_the_pin(shared):
    data = stocknet.read_archive(shared / "data/stocknet-dataset.tar.xz")
    assert (len(data.prices), len(data.texts), len(data.names)) == (108_589, 119_844, 88)
    assert [data.names[ticker] for ticker in ("AAPL", "AMZN", "KO")] == [["Apple"], ["Amazon"], ["Coca-Cola"]]
