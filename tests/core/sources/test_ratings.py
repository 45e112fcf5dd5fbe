from reviewbot.database.merging import Outcome
from reviewbot.database.ratings import add_ratings
from reviewbot.reviews import Review
from support.product import write_csv

HEADER = ["package", "date", "rating", "text"]
MAY, JUNE, JULY = (["a.b", f"2025-0{month}-01T09:30:00Z", 5, ""] for month in (5, 6, 7))


def ratings(cli):
    return {app["app"]: app["ratings_without_text"] for app in cli.apps()}


def test_overlapping_exports_count_each_rating_once_and_can_be_undone(cli, tmp_path):
    first = write_csv(tmp_path / "a.csv", [HEADER, MAY, JUNE, JUNE])
    second = write_csv(tmp_path / "b.csv", [HEADER, JULY, JUNE, JUNE, JUNE])
    assert "3 ratings with no text (3 new)" in cli("import", first).stderr
    assert "3 ratings with no text (0 new)" in cli("import", first).stderr
    cli("import", second)
    assert ratings(cli) == {"a.b": 5}
    assert cli("status").stdout.splitlines()[1].split()[:4] == ["a.b", "0", "0", "5"]
    _, listed = cli("import", "--list").stdout.splitlines()
    assert listed.endswith("b.csv): 2 ratings with no text of a.b")
    cli("import", "--undo", "--yes")
    assert ratings(cli) == {"a.b": 3}
    cli("import", "--undo", "--yes")
    assert ratings(cli) == {}


def test_ratings_outlive_other_imports_and_their_undoing(cli, tmp_path):
    cli("import", write_csv(tmp_path / "a.csv", [["rating", "text"], [4, ""]]))
    for app in ("a.b", "default"):
        cli("import", write_csv(tmp_path / "b.csv", [HEADER, [app, "", 2, "Slow"]]))
        cli("import", "--undo", "--yes")
    assert ratings(cli) == {"default": 1}


def test_a_rating_with_a_store_id_has_its_latest_stars(database):
    old, new = (Review("", stars, "a.b", "gp:1", at=stars * 1000) for stars in (1, 4))
    outcomes = [list(add_ratings(database, [row])) for row in (old, new, old)]
    assert outcomes == [[Outcome.ADDED], [Outcome.UPDATED], [Outcome.UNCHANGED]]
    assert database.connection.execute("SELECT rating FROM ratings").fetchall() == [(4,)]
    database.add([Review("Slow", 2, "a.b", "gp:2")])
    assert list(add_ratings(database, [Review("", 2, "a.b", "gp:2")])) == [Outcome.UNCHANGED]
