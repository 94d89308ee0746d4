import json
from pathlib import Path

import pandas as pd
import pytest

from tickertone.errors import InputError
from tickertone.sources.files.sheets import read_sheet
from tickertone.sources.files.texts import text_column

NOON = "2024-01-02T12:00:00Z"


def rows(table):
    return table[["published_at", "ticker", "text"]].to_numpy().tolist()


def test_fnspid(texts):
    content = (
        "Unnamed: 0,Date,Article_title,Stock_symbol,Url,Publisher,Author,Article,Lsa_summary\n"
        "0,2020-06-05 06:30:54 UTC,Acme rises,A,http://example.com,Wire,,A long story.,Short\n"
        "1,2020-06-05 00:00:00 UTC,Acme falls,NA,http://example.com,Wire,,,\n"
    )
    assert rows(texts(content)) == [
        ["2020-06-05T06:30:54Z", "A", "Acme rises"],
        ["2020-06-06T03:59:59Z", "NA", "Acme falls"],
    ]


@pytest.mark.parametrize(
    "content",
    [
        "ticker,date,headline\nZED,Jan-03-24 04:05PM,c\nZED,12:30AM,b\nZED,Jan-02-24 12:10PM,a\n",
        "ticker,date,time,headline\nZED,Jan-03-24,04:05PM,c\nZED,,12:30AM,b\nZED,Jan-02-24,12:10PM,a\n",
    ],
)
def test_finviz(texts, content):
    table = texts(content, "--timezone", "America/New_York")
    assert table["published_at"].tolist() == ["2024-01-02T17:10:00Z", "2024-01-03T05:30:00Z", "2024-01-03T21:05:00Z"]


def test_finviz_rows_out_of_order_cannot_borrow_a_date(texts):
    content = "date,headline\nJan-03-24 09:00AM,a\n10:00AM,b\n"
    assert "row 3: '10:00AM' is a time without a date" in texts.refusal(content, "--timezone", "UTC")


def test_stocknet_folders(texts, tmp_path):
    (folder := tmp_path / "raw" / "ZED").mkdir(parents=True)
    for day, text in (("02", "cut short \ud83d"), ("03", "b")):
        tweet = {"created_at": f"Thu Jan {day} 13:02:03 +0000 2014", "text": text, "user": {"description": "me"}}
        (folder / f"2014-01-{day}").write_text(json.dumps(tweet) + "\n")
    expected = [["2014-01-02T13:02:03Z", "ZED", "cut short ?"], ["2014-01-03T13:02:03Z", "ZED", "b"]]
    assert rows(texts(tmp_path / "raw")) == expected
    assert rows(texts(folder / "2014-01-03")) == expected[1:]


def test_kaggle_tweets_take_their_tags_from_the_second_file(texts, tmp_path):
    one, two = 550441509175443456, 550441509175443457  # equal as floats
    (tmp_path / "Tweet.csv").write_text(f"tweet_id,writer,post_date,body\n{one},x,1420070457,a\n{two},y,1420070458,b\n")
    (tmp_path / "Company_Tweet.csv").write_text(f"tweet_id,ticker_symbol\n{one},AAPL\n{one},TSLA\n{two},MSFT\n7,AMZN\n")
    (tmp_path / "Company.csv").write_text("ticker_symbol,company_name\nAAPL,apple\n")
    assert [row[1:] for row in rows(texts(tmp_path))] == [["AAPL", "a"], ["TSLA", "a"], ["MSFT", "b"]]
    assert "1 tags whose text is in no file" in texts.notes
    assert "needs its file of texts" in texts.refusal(tmp_path / "Company_Tweet.csv")


def test_an_api_reply(texts):
    article = {
        "source": {"name": "Wire"},
        "title": "Up",
        "description": None,
        "publishedAt": NOON,
        "symbols": ["A", "B"],
    }
    reply = json.dumps({"status": "ok", "data": {"articles": [article]}}, indent=2)
    assert rows(texts(reply)) == [[NOON, "A", "Up"], [NOON, "B", "Up"]]


@pytest.mark.parametrize("cell", ["nvda; AMD", "$NVDA $AMD", "['NVDA', 'AMD']", "Nvidia|NASDAQ:AMD"])
def test_several_tags_in_a_cell(texts, cell):
    assert texts(f'date,tickers,text\n{NOON},"{cell}",a\n')["ticker"].tolist() == ["NVDA", "AMD"]


@pytest.mark.parametrize(("name", "tag"), [("ZED_2024.csv", "ZED"), ("CNBC_headlines.csv", ""), ("wire.csv", "")])
def test_a_file_s_name_tags_its_texts(texts, name, tag):
    assert texts(f"date,text\n{NOON},a\n", name=name)["ticker"].tolist() == [tag]


def test_rows_left_out_are_counted(texts):
    assert len(texts(f"date,text\n{NOON},a\n,b\n{NOON},\n")) == 1
    assert "1 texts without a date" in texts.notes
    assert "1 rows without text" in texts.notes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(texts, encoding):
    assert texts(f'date,text\n{NOON},"Nestlé, “up” €5"\n'.encode(encoding))["text"].tolist() == ["Nestlé, “up” €5"]


@pytest.mark.parametrize("last", ["tomorrow's news", "tomorrow's \"news"])
def test_a_stray_quote_cannot_move_later_text_to_an_earlier_row(texts, last):
    content = f'date,text\n{NOON},"today\n2024-01-03T12:00:00Z,{last}\n'
    assert "row 2: a quote opens a cell" in texts.refusal(content)


def test_an_unquoted_separator_is_refused(texts):
    assert "row 3 has more cells" in texts.refusal(f"date,text\n{NOON},a\n{NOON},b, and c\n")


def test_unknown_headers_show_the_option(texts):
    content = f"wann,was\n{NOON},a\n"
    assert "'wann', 'was'. Pass --column published_at=HEADER --column text=HEADER" in texts.refusal(content)
    assert texts(content, "--column", "published_at=wann", "--column", "text=was")["text"].tolist() == ["a"]


@pytest.mark.parametrize(
    ("content", "column", "expected"),
    [
        ("title,description\nUp,A lot\nWhy?,So\nSame,Same\n,Only\n", None, ["Up. A lot", "Why? So", "Same", "Only"]),
        ("id,Body\n1,NA\n2,\n", None, ["NA", ""]),
        ('text\nUp, and away\n"Down, ""again"""\n', None, ["Up, and away", 'Down, "again"']),
        ("title;note\nUp;mine\n", "Note", ["mine"]),
        ("label,words\n1,one; two\n0,three\n", "words", ["one; two", "three"]),
        ('text\n""\nshares rise\n', None, ["", "shares rise"]),
        ('text\n"a\n\nb"\n\nc\n""\n\n', None, ["a\n\nb", "", "c", ""]),
        ('id,text\n1,"a\nb"\n\n,\n2,c\n', None, ["a\nb", "", "c"]),
        ('["a", ""]', None, ["a", ""]),
        ('["a", "b"]', None, ["a", "b"]),
    ],
)
def test_text_column(tmp_path, content, column, expected):
    (path := tmp_path / "file.csv").write_text(content)
    assert text_column(read_sheet(path), path, column).tolist() == expected


def test_text_column_lists_the_columns_it_has():
    for column in (None, "c"):
        with pytest.raises(InputError, match="'a', 'b'"):
            text_column(pd.DataFrame({"a": ["x"], "b": ["y"]}), Path("file.csv"), column)
