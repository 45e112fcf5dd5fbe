import pytest

from product import write_csv
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Reply, Review
from reviewbot.sources.files import read_file

ROWS = [["review", "rating", "reply"], ['Café, "nice"\nreally 🙂', "4", "Merci; à bientôt"]]
EXPECTED = [Review('Café, "nice"\nreally 🙂', 4, reply=Reply("Merci; à bientôt"))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_encoding_and_delimiter_change_nothing(tmp_path, encoding, delimiter):
    path = write_csv(tmp_path / "a.csv", ROWS, encoding, delimiter=delimiter)
    assert read_file(path).reviews == EXPECTED


def test_a_title_blank_rows_and_other_spellings_change_nothing(tmp_path):
    rows = [["My reviews"], [], [" Review Text", "STARS", "Answer"], ["", "", ""], ROWS[1], []]
    assert read_file(write_csv(tmp_path / "a.csv", rows)).reviews == EXPECTED


@pytest.mark.parametrize("rating", ["4", "4.0", "4,0", "4E+00", "４", "4 stars", "4/5", "★★★★☆"])
def test_spellings_of_a_rating(tmp_path, rating):
    path = write_csv(tmp_path / "a.csv", [["review", "rating"], ["Fine", rating]])
    assert read_file(path).reviews[0].rating == 4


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
    assert file.reviews == [
        Review(
            "Slow\n1 < 2", 2, "a.b", "gp:AO-1", at=1464739201000, reply=Reply("x.org/?a=1&region=2")
        ),
        Review("Title alone", 5, "a.b", "abc", at=1464739201000),
    ]
    assert file.ratings_alone == [3]


def test_bad_rows_are_reported_by_line(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text('rating,review\n5,"two\nlines"\n7,Fine\n3,one, two\n')
    file = read_file(path)
    assert [review.text for review in file.reviews] == ["two\nlines"]
    assert list(file.skipped) == [4, 5]


@pytest.mark.parametrize(
    "dates",
    [
        ("03/02/2024", "25/02/2024"),
        ("02/03/2024", "02/25/2024"),
        ("3 Feb 2024", ""),
        ("45325", ""),
        ("03.02.2024", ""),
    ],
)
def test_spellings_of_a_date(tmp_path, dates):
    rows = [["review", "rating", "date"], *(["Fine", 4, date] for date in dates)]
    assert read_file(write_csv(tmp_path / "a.csv", rows)).reviews[0].at == 1706918400000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"review,rating,date\nFine,4,03/02/2024\n", "day or the month"),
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
