import json
import zipfile
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Reply, Review, Store
from reviewbot.sources import limits
from reviewbot.sources.reviews import read_file
from reviewbot.spreadsheets import write_sheet
from support.product import write_csv

ROWS = [["review", "rating", "reply"], ['Café, "nice"\nreally 🙂', "4", "Merci; à bientôt"]]
EXPECTED = [Review('Café, "nice"\nreally 🙂', 4, reply=Reply("Merci; à bientôt"))]


def reviews_in(path):
    return list(read_file(path).reviews)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_encoding_and_delimiter_change_nothing(tmp_path, encoding, delimiter):
    path = write_csv(tmp_path / "a.csv", ROWS, encoding, delimiter=delimiter)
    assert reviews_in(path) == EXPECTED


def test_a_title_blank_rows_and_other_spellings_change_nothing(tmp_path):
    rows = [["My reviews"], [], [" Review Text", "STARS", "Answer"], ["", "", ""], ROWS[1], []]
    assert reviews_in(write_csv(tmp_path / "a.csv", rows)) == EXPECTED


@pytest.mark.parametrize("rating", ["4", "4.0", "4,0", "4E+00", "４", "4 stars", "4/5", "★★★★☆"])
def test_spellings_of_a_rating(tmp_path, rating):
    path = write_csv(tmp_path / "a.csv", [["review", "rating"], ["Fine", rating]])
    assert reviews_in(path)[0].rating == 4


def test_a_play_export(tmp_path):
    header = "Package Name,Review Last Update Date and Time,Star Rating,Review Title,Review Text"
    rows = [
        [*header.split(","), "Developer Reply Text", "Review Link"],
        [
            "a.b",
            "2016-06-01T00:00:01Z",
            2,
            "Slow",
            "1 &lt; 2",
            "x.org/?a=1&region=2",
            "#p=a&reviewid=gp:AO-1",
        ],
        ["a.b", "2016-06-01T00:00:01Z", 5, "", "", "", ""],
        ["a.b", "2016-06-01T00:00:01Z", 5, "Title alone", "", "", "?reviewId=abc&corpus=PUBLIC"],
    ]
    file = read_file(write_csv(tmp_path / "a.csv", rows, "utf-16"))
    assert list(file.reviews) == [
        Review(
            "Slow\n1 < 2", 2, "a.b", "gp:AO-1", at=1464739201000, reply=Reply("x.org/?a=1&region=2")
        ),
        Review("Title alone", 5, "a.b", "abc", at=1464739201000),
    ]
    assert list(file.ratings) == [Review("", 5, "a.b", at=1464739201000)]


def test_bad_rows_are_reported_by_line(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text('rating,review\n5,"two\nlines"\n7,Fine\n3,one, two\n')
    file = read_file(path)
    assert [review.text for review in file.reviews] == ["two\nlines"]
    assert list(file.reasons) == [4, 5]


@pytest.mark.parametrize(
    "dates",
    [
        ("03/02/2024", "25/02/2024"),
        ("02/03/2024", "02/25/2024"),
        ("3 Feb 2024", ""),
        ("45325", ""),
        ("03.02.2024", ""),
        ("3. 2. 2024", ""),
        ("Sat 03/02/2024 00:00", "25/02/2024"),
        ("1706918400.0", ""),
        ("Sat Feb 03 2024 02:00:00 GMT+0200 (Eastern European Standard Time)", ""),
        ("2024-02-02 19:00 UTC-5", ""),
        ("Feb 2, 2024 at 4:00 PM PST", ""),
        ("24-02-03", "24-02-03"),
    ],
)
def test_spellings_of_a_date(tmp_path, dates):
    rows = [["review", "rating", "date"], *(["Fine", 4, date] for date in dates)]
    assert reviews_in(write_csv(tmp_path / "a.csv", rows))[0].at == 1706918400000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"review,rating,date\nFine,4,03/02/2024\n", "day or the month"),
        (b"review,rating,date\nFine,4,24-03-15\n", "could be 2024-03-15 or 2015-03-24"),
        (b"review,rating,date\nA,4,25/02/2024\nB,4,02/25/2024\n", "in another order"),
        (b"review,rating,date\nFine,4,240315\n", "not a date"),
        (b"review,rating,date\nFine,4,2024-03-15 10:00 IST\n", "time zone IST"),
        (b'review,rating\n"Fine,4\n"Best" app,5\n"Good",5\n', "from line 2"),
        (b'review,rating\n"Say \\"hi\\" now",5\n', "quotation mark"),
        (b'review,rating\n"Fine,4\nGood,5\n', "quotation mark"),
        (b"review,rating\nCaf\xe9,4\n", "--encoding"),
        (b"review,rating,Rating\nFine,4,5\n", "two columns"),
        (b"Date,Stars,Answer\n", "Its columns are: Date, Stars, Answer"),
        (b"review,rating\nFine,9\n", "line 2"),
        pytest.param(b"review,rating\n" + b"a." * 6000 + b",4", "over 10,000", id="long"),
        (b"", "empty"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(ReviewbotError, match=message):
        read_file(tmp_path / "a.csv")


def test_a_short_year_last_is_read_with_a_warning(cli, tmp_path):
    path = write_csv(tmp_path / "a.csv", [["review", "rating", "date"], ["Fine", 4, "15/03/24"]])
    assert "read as 2024-03-15, not as 2015-03-24" in cli("import", path).stderr


def test_stray_quotation_marks_stay_in_the_text(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        'review,rating,reply\n"Best" app ever,5,"Thanks,\n""Ana"""\n'
        '"Two\nlines",4,"Good, fast" is our aim\n"Padded" ,3,\nBad,9,\n'
    )
    file = read_file(path)
    assert list(file.reviews) == [
        Review('"Best" app ever', 5, reply=Reply('Thanks,\n"Ana"')),
        Review("Two\nlines", 4, reply=Reply('"Good, fast" is our aim')),
        Review("Padded", 3),
    ]
    assert (list(file.warnings.values()), list(file.reasons)) == ([(2, 2)], [7])


def test_a_quotation_mark_that_a_later_row_closes_is_reported(cli, tmp_path):
    (path := tmp_path / "a.csv").write_text('review,rating\n"Fine,4\nGood,5\nMy screen is 7",3\n')
    assert "line 2: one cell runs on to line 4" in cli("import", path).stderr


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("bad", ["#REF!", "#NAME?", "#WERT!", "{'note': 'Hi'}", "{’body’: ’Hi’}"])
def test_an_error_or_an_unknown_object_is_no_text(cli, tmp_path, name, bad):
    rows = [ROWS[0], ["#SCAM!", "1", bad], [bad, "2", "Sorry"], ["Fine", "4", "#N/A"]]
    write_sheet(rows, path := tmp_path / name, "xlsx" in name)
    assert reviews_in(path) == [Review("#SCAM!", 1), Review("Fine", 4)]
    said = cli("import", path).stderr
    assert "line 2: the reply cell holds" in said
    assert "line 3 skipped: the text cell holds" in said


API_REVIEW = {
    "reviewId": "0a1b2c3d-0000-4000-8000-000000000001",
    "authorName": "Ana Roy",
    "comments": [
        {
            "userComment": {
                "text": "Slow\tIt takes a minute",
                "starRating": 2,
                "lastModified": {"seconds": "1735689600", "nanos": 5},
                "thumbsUpCount": 4,
            }
        },
        {"developerComment": {"text": "Sorry", "lastModified": {"seconds": "1735776000"}}},
    ],
}
SCRAPED = {
    "reviewId": API_REVIEW["reviewId"],
    "userName": "Ana Roy",
    "content": "Slow\nIt takes a minute",
    "score": 2,
    "thumbsUpCount": 4,
    "reviewCreatedVersion": None,
    "at": "2025-01-01 00:00:00",
    "replyContent": "Sorry",
    "repliedAt": "2025-01-02 00:00:00",
}


def test_every_format_gives_the_same_review(tmp_path):
    book = Workbook()
    book.active.append(["Notes, and no reviews"])
    sheet = book.create_sheet()
    dated = SCRAPED | {"score": 2.0, "at": datetime.fromisoformat(SCRAPED["at"])}
    for row in (["Our reviews"], [], list(dated), list(dated.values())):
        sheet.append(row)
    book.save(tmp_path / "sheet.xlsx")
    write_csv(tmp_path / "scraper.csv", [SCRAPED, SCRAPED.values()])
    for name, content in {
        "api.json": json.dumps({"reviews": [API_REVIEW]}, indent=1) + "\n{}",
        "scraper.json": json.dumps([SCRAPED]),
        "list.jsonl": json.dumps([SCRAPED | {"userName": "Ana Roy\0"}], indent=1),
        "lines.jsonl": f"\ufeff\n{json.dumps(SCRAPED)}\r\n",
    }.items():
        (tmp_path / name).write_text(content)
    expected = Review(
        *(SCRAPED["content"], 2, "", SCRAPED["reviewId"], "Ana Roy", 1735689600000),
        reply=Reply("Sorry", 1735776000000),
        thumbs_up=4,
    )
    assert [reviews_in(path) for path in tmp_path.iterdir()] == [[expected]] * 6


def test_appfollow_and_the_older_play_export(tmp_path):
    (tmp_path / "a.csv").write_text(
        "sep=,\nFrom: 2015-01-01,Store: itunes\n"
        "Submission date,AppID,Author,Rating,Title,Review,Translated review,Developer Reply,Likes\n"
        "2025-01-01T00:00:00+00:00,123456,Ana,2,,Lento,Slow,Sorry,3\n"
    )
    (review,) = reviews_in(tmp_path / "a.csv")
    assert (review.text, review.store, review.thumbs_up) == (
        "Lento",
        Store.APP_STORE,
        3,
    )
    header = "Package Name,App Version,Reviewer Hardware Model,Star Rating,Review Title,Review Text"
    old = write_csv(
        tmp_path / "b.csv", [header.split(","), ["a.b", "1.9", "x", 2, "", "Slow"]], "utf-16"
    )
    assert reviews_in(old) == [Review("Slow", 2, "a.b", version="1.9")]


def test_a_folder_a_zip_and_named_columns(cli, tmp_path):
    (folder := tmp_path / "months").mkdir()
    with zipfile.ZipFile(tmp_path / "months.zip", "w") as archive:
        archive.writestr("__MACOSX/._1.csv", b"\0")
        for month in (1, 2):
            rows = [["Said", "Review", "Note"], [f"Slow in month {month}", "ignored", 2]]
            archive.write(write_csv(folder / f"{month}.csv", rows), f"reviews/{month}.csv")
    assert "--column rating=NAME" in cli.fails("import", folder)
    assert 'no column named "Nope"' in cli.fails("import", folder, "--column", "text=Nope")
    named = ("--column", "text=said", "--column", "stars=Note")
    assert cli("import", folder, *named).stderr.count("1 added") == 2
    assert cli("import", tmp_path / "months.zip", *named).stderr.count("1 unchanged") == 2


def test_past_a_limit_or_damaged_it_is_refused(cli, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE + 1)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        archive.writestr("a.csv", "review,rating")
        archive.infolist()[0].file_size = limits.FILE + 1
    for name, content, message in [
        ("huge.csv", None, "limit of 2,000 MB"),
        ("bomb.zip", None, "unpacked, is over"),
        ("line.csv", b"a" * (limits.LINE + 1), "a line of over"),
        ("a.zip", b"PK nothing", "damaged"),
        ("a.xlsx", b"review,rating", "damaged"),
        ("a.json", b'[{"text": "Fine",', "not valid JSON"),
        ("b.json", b"[" * 100_000, "other than reviews"),
        ("c.jsonl", b"7", "other than reviews"),
    ]:
        if content:
            (tmp_path / name).write_bytes(content)
        assert message in cli.fails("import", tmp_path / name)


PROSE = st.text(st.sampled_from("ab é😀日=+-@'\",;\t\n|"), min_size=1).map(str.strip).filter(len)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(PROSE, min_size=1, max_size=4), st.sampled_from(["a.csv", "a.xlsx"]))
def test_any_text_comes_back_from_a_sheet_unchanged(tmp_path_factory, texts, name):
    path = tmp_path_factory.mktemp("sheet") / name
    write_sheet([["text", "rating"], *([text, "3"] for text in texts)], path, "xlsx" in name)
    assert [review.text for review in reviews_in(path)] == texts
    if "xlsx" in name:
        assert {cell.data_type for cell in load_workbook(path).active["A"]} == {"s"}


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(
        st.sampled_from([b"5", b",", b'"', b"\n", b"\r", b"{", b"\xff", b"1/2/2020"])
        | st.binary(max_size=4)
    ),
    st.sampled_from(["a.csv", "a.json", "a.jsonl", "a.xlsx"]),
    st.sampled_from([b"", b"review,rating,date\n", b'{"text": "a", "rating": ']),
)
def test_any_bytes_give_reviews_or_a_message_that_names_the_file(
    tmp_path_factory, parts, name, start
):
    (path := tmp_path_factory.mktemp("bytes") / name).write_bytes(start + b"".join(parts))
    try:
        outcome = all(review.text and 1 <= review.rating <= 5 for review in reviews_in(path))
    except ReviewbotError as error:
        outcome = name in str(error)
    assert outcome
