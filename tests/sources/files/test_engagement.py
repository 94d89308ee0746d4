from collections import Counter

import pandas as pd
import pytest

from tickertone import tables
from tickertone.errors import InputError
from tickertone.sources.files.options import Market, Reading
from tickertone.sources.files.texts import merge_texts, read_texts


def read(tmp_path, content, counts=None, **options):
    (tmp_path / "posts.csv").write_text(content)
    counts = Counter() if counts is None else counts
    table = read_texts(tmp_path / "posts.csv", Reading(**options), "America/New_York", False, counts)
    return merge_texts([table], Market(), counts)


def test_kaggles_counts_are_read_and_have_no_time(tmp_path):
    header = "tweet_id,writer,post_date,body,comment_num,retweet_num,like_num\n"
    (post,) = read(tmp_path, header + "1,acme_fan,1420070457,$ACME up,3,2,1\n").itertuples()
    assert (post.author, post.comments, post.retweets, post.likes) == ("acme_fan", 3, 2, 1)
    assert pd.isna(post.counted_at) and pd.isna(post.followers)


@pytest.mark.parametrize("likes", ["1200", '"1,200"', "1.200", "1.2K", "1 200", "1200.0"])
def test_counts_in_any_spelling(tmp_path, likes):
    posts = read(tmp_path, f"date,text,likes,scraped_at\n2024-01-02T10:00Z,up,{likes},2024-01-02T10:05Z\n")
    assert (posts["likes"][0], posts["counted_at"][0]) == (1200, pd.Timestamp("2024-01-02T10:05Z"))


def test_a_column_of_something_else_is_skipped_unless_it_was_named(tmp_path):
    content, counts = "date,text,comments\n2024-01-02T10:00Z,up,check this one\n", Counter()
    assert read(tmp_path, content, counts)["comments"].isna().all()
    assert any("comments" in note for note in +counts)
    with pytest.raises(InputError, match="row 2: 'check this one'"):
        read(tmp_path, content, columns={"comments": "comments"})


def test_texts_stored_without_these_columns_get_blanks():
    stored = pd.DataFrame({"published_at": [pd.Timestamp(0, tz="UTC")], "ticker": "A", "text": "up", "score": 0.0})
    assert tables.conform(stored, tables.TEXTS)[list(tables.ENGAGEMENT)].isna().all(axis=None)


@pytest.mark.parametrize(("headers", "stamp"), [("created_at", "2024-01-02T10:00Z"), ("date,time", "2024-01-02,10:00")])
def test_a_posts_own_time_can_date_its_counts(tmp_path, headers, stamp):
    own = {"counted_at": headers.split(",")[0]}
    posts = read(tmp_path, f"{headers},text,likes\n{stamp},up,3\n", columns=own, timezone="UTC")
    assert posts["counted_at"][0] == posts["published_at"][0] == pd.Timestamp("2024-01-02T10:00Z")


def test_a_placeholder_time_and_a_doubled_column_are_left_out(tmp_path):
    posts = read(tmp_path, "date,text,user,User,scraped_at\n2024-01-02T10:00Z,up,a,b,2000-01-01T01:00Z\n")
    assert posts[["author", "counted_at"]].isna().all(axis=None)
