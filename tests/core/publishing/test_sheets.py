"""The sheet of drafts, after all that people and spreadsheets do to it."""

import csv
import io
import unicodedata
from datetime import UTC, datetime

import pytest
from openpyxl import load_workbook

from reviewbot.database import Database
from reviewbot.publishing.sheet_rows import Checksums, sheet_rows
from reviewbot.publishing.sheets import Sheet
from reviewbot.reviews import Review
from support.product import Cli, write_csv

AT = 1_741_083_072_000
REVIEWS = [
    ["id", "author", "rating", "text", "date", "version", "store"],
    ["gp:1", "Ben Castillo", 1, "It crashes on start", "2025-03-04T10:11:12Z", "4.10", "play"],
    ["gp:2", "Michał Nowak", 5, "Lovely app, thank you", "", "", "app_store"],
]
EDITS = [
    "Cześć! Dziękujemy za opinię, już to naprawiliśmy.",
    "Danke, jetzt läuft es wieder. Schöne Grüße!",
    "Děkujeme, chybu jsme už opravili.",
    "Merci ! Quel téléphone utilisez-vous ? Écrivez-nous « ici\xa0».",
    "¡Gracias! ¿Qué teléfono usas?",
    "Teşekkürler, sorunu düzelttik.",
    "Cảm ơn bạn đã góp ý.",
    "Спасибо! Её уже исправили. Какой у вас телефон? Напишите нам.",
    "Ні, ці дані не зникнуть.",
    "Ευχαριστούμε πολύ!",
    "谢谢?请告诉我们您的手机型号。",
    "ご意見ありがとうございます。",
    "شكرا لك",
    "Thanks 🙂",
    "Thanks a lot🙂",
    "Sorry — we’re on it ❤️",
    "Cześć! Thanks for the review, we have fixed it.",
]


def as_csv(rows):
    out = io.StringIO()
    csv.writer(out).writerows([rows[0], *(row.values() for row in rows)])
    return out.getvalue()


def best_fit(text, page):
    """Encode as Windows does: a similar letter if there is one, else a ? for each UTF-16 unit."""

    def fitted(sign):
        plain = unicodedata.normalize("NFD", sign.replace("ł", "l").replace("đ", "d"))[0]
        unknown = b"?" * (len(sign.encode("utf-16-le")) // 2)
        return sign.encode(page, "ignore") or plain.encode(page, "ignore") or unknown

    return b"".join(map(fitted, text))


def misread(page):
    return lambda text: text.encode().decode(page, "replace").encode("utf-8-sig")


# How a file is saved, and the --encoding that it is then read with.
DAMAGE = {
    "best fit": (lambda text: best_fit(text, "cp1252"), "windows-1252"),
    "best fit to ASCII": (lambda text: best_fit(text, "ascii"), "utf-8"),
    "best fit, saved again": (lambda t: best_fit(t, "cp1252").decode("cp1252").encode(), "utf-8"),
    "question marks": (lambda text: text.encode("cp1252", "replace"), "windows-1252"),
    "dropped": (lambda text: text.encode("ascii", "ignore"), "utf-8"),
    "HTML entities": (lambda text: text.encode("ascii", "xmlcharrefreplace"), "utf-8"),
    "Shift JIS": (lambda text: text.encode("shift_jis", "replace"), "shift_jis"),
    "cp1250 as cp1252": (lambda text: best_fit(text, "cp1250"), "iso-8859-15"),
    "cp1251 as KOI8": (lambda text: best_fit(text, "cp1251"), "koi8-r"),
    "wrong option": (str.encode, "iso-8859-15"),
    **{f"reopened as {p}": (misread(p), "utf-8") for p in ("cp1252", "cp1251", "mac-roman", "gbk")},
}


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    cli = Cli(folder / "home")
    cli("import", write_csv(folder / "reviews.csv", REVIEWS))
    cli("draft", "--output", folder / "drafts.xlsx")
    (folder / "drafts.csv").write_text(cli("draft", "--format", "csv").stdout, "utf-8")
    return folder


@pytest.fixture
def rows(drafted):
    with (drafted / "drafts.csv").open(encoding="utf-8", newline="") as file:
        return sorted(csv.DictReader(file), key=lambda row: row["id"])


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        (tmp_path / "saved.csv").write_bytes(content)
        return Sheet(sheet_rows(tmp_path / "saved.csv", encoding)).approved()

    return read


def approving(row, text):
    return row | {"draft_1": text, "approved": "yes"}


def as_drafted(row, text):
    """Approve the row as if `draft` itself had written this text."""
    review = Review(row["text"], int(row["rating"]), row["app"], row["id"])
    return approving(row, text) | {
        "draft_2": "",
        "draft_3": "",
        "seal": str(Checksums.of(review, [text])),
    }


def released(*rows):
    """Keep only the columns that the first release wrote."""
    added = ("date", "version", "language", "subject", "encoding_check")
    return [{name: cell for name, cell in row.items() if name not in added} for row in rows]


def texts(result):
    return [approved.text for approved in result[0]]


def test_the_workbook_has_its_columns_a_filter_and_a_drop_down(drafted):
    sheet = load_workbook(drafted / "drafts.xlsx").active
    header, *cells = sheet.values
    row = dict(zip(header, min(cells, key=lambda row: row[0]), strict=True))
    shown = [row[name] for name in ("date", "version", "store", "language", "subject")]
    assert shown == ["2025-03-04 10:11:12+00:00", "4.10", "play", "en", "crash"]
    assert sheet.auto_filter.ref == sheet.dimensions
    (drop_down,) = sheet.data_validations.dataValidation
    letter = sheet.cell(1, header.index("approved") + 1).column_letter
    assert (drop_down.sqref, drop_down.formula1) == (f"{letter}2:{letter}3", '"yes,1,2,3,no"')


@pytest.mark.parametrize("name", ["drafts.csv", "drafts.xlsx"])
def test_a_drafts_sheet_imports_as_the_same_reviews(cli, drafted, name):
    cli("import", drafted / name)
    with Database(cli.home) as database:
        found = sorted((r.id, r.text, r.at, r.reply) for r in database.everything("default"))
    assert found == [("gp:1", REVIEWS[1][3], AT, None), ("gp:2", REVIEWS[2][3], None, None)]


@pytest.mark.parametrize(
    ("cell", "other", "at"),
    [
        ("2025-03-04 10:11:12+00:00", "", AT),
        ("45720,4244444", "", AT),
        ("04.03.2025 10:11", "", AT - 12_000),
        ("3/4/2025 10:11:12 AM", "3/14/2025", AT),
        ("04/03/2025 10:11:12", "14/03/2025", AT),
        ("3/4/2025 10:11", "", None),
        ("########", "", None),
        ("", "", None),
    ],
)
def test_a_date_is_read_in_any_style_but_never_guessed(rows, read, cell, other, at):
    changed = [rows[0] | {"date": cell, "approved": "1"}, rows[1] | {"date": other}]
    (approved,), problems = read(as_csv(changed).encode())
    assert (approved.review.at, problems) == (at, [])


def test_a_date_that_became_a_date_cell_is_read(drafted, tmp_path):
    book = load_workbook(drafted / "drafts.xlsx")
    column = next(book.active.values).index("date") + 1
    book.active.cell(2, column, datetime.fromtimestamp(AT / 1000, UTC).replace(tzinfo=None))
    book.save(tmp_path / "saved.xlsx")
    assert sheet_rows(tmp_path / "saved.xlsx", "utf-8")[0].review.at == AT


@pytest.mark.parametrize("write", [approving, as_drafted])
@pytest.mark.parametrize("damage", DAMAGE)
def test_no_damaged_reply_is_approved(rows, read, damage, write):
    save, encoding = DAMAGE[damage]
    for text in EDITS:
        result = read(save(as_csv([write(rows[0], text), rows[1]])), encoding)
        assert texts(result) in ([], [text])
        assert len(result[0]) + len(result[1]) == 1
    named = save(as_csv([rows[0], write(rows[1], "Thanks, Michał.")]))
    assert texts(read(named, encoding)) in ([], ["Thanks, Michał."])


@pytest.mark.parametrize("damage", ["best fit", "best fit to ASCII", "reopened as cp1252"])
@pytest.mark.parametrize("write", [approving, as_drafted])
def test_damage_is_found_in_a_sheet_of_the_first_release(rows, read, damage, write):
    save, encoding = DAMAGE[damage]
    for text in EDITS[:-1]:
        assert texts(read(save(as_csv(released(write(rows[0], text)))), encoding)) in ([], [text])
    named = released(as_drafted(rows[1], "Thanks, Michał."))
    assert texts(read(save(as_csv(named)), encoding)) == []


def test_accents_that_were_saved_apart_from_their_letters_are_no_damage(rows, read):
    row = as_drafted(rows[0] | {"text": "Läuft nicht"}, "Schöne Grüße")
    assert texts(read(unicodedata.normalize("NFD", as_csv([row])).encode())) == ["Schöne Grüße"]


def test_a_reply_typed_while_utf_8_was_open_as_a_code_page_is_held(rows, read):
    shown = as_csv([approving(rows[0], "TYPED"), rows[1]]).encode().decode("latin-1")
    saved = best_fit(shown.replace("TYPED", "Cześć! Dziękujemy za opinię."), "latin-1")
    found, (problem,) = read(saved)
    assert (found, '"Czesc"' in problem) == ([], True)


@pytest.mark.parametrize("columns", [lambda *rows: rows, released])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_real_edits_in_any_language_go_through(rows, read, columns, encoding):
    for text in [*EDITS, "Zorblax 2 fixes it!? See https://a.example/?q=1", "Vielen Dank, Ben."]:
        saved = as_csv(columns(approving(rows[0], text), rows[1])).encode(encoding)
        assert texts(read(saved)) == [text]
    # This edit changes no ASCII letter, just as damage does.
    edited = as_drafted(rows[0], "Спасибо за отзыв.") | {"draft_1": "Какой телефон? Напишите нам."}
    assert texts(read(as_csv(columns(edited)).encode(encoding))) == [edited["draft_1"]]


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("Hi Ben, we've fixed that. Which phone is it? Write to help@fernly.example.", "1252"),
        ("Danke, jetzt läuft es wieder. Schöne Grüße!", "1252"),
        ("Merci ! Quel téléphone utilisez-vous ?", "1252"),
        ("¡Gracias! ¿Qué teléfono usas?", "1252"),
        ("Cześć! Dziękujemy za opinię, już to naprawiliśmy.", "1250"),
        ("Спасибо, мы это исправили.", "1251"),
    ],
)
def test_an_edit_that_fits_its_code_page_goes_through(rows, read, text, page):
    saved = best_fit(as_csv([approving(rows[0], text), rows[1]]), f"cp{page}")
    assert texts(read(saved, f"windows-{page}")) == [text]


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_unedited_draft_that_survived_goes_through(rows, read, damage):
    save, encoding = DAMAGE[damage]
    saved = save(as_csv([as_drafted(rows[0], "Sorry, Ben. Zorblax?"), rows[1]]))
    assert texts(read(saved, encoding)) == ["Sorry, Ben. Zorblax?"]


def test_publish_explains_the_damage_and_the_missing_column(cli, rows, tmp_path):
    path = tmp_path / "saved.csv"
    path.write_bytes(misread("cp1252")(as_csv([approving(rows[0], "Jetzt läuft es.")])))
    assert 'garbled the reply, as in "Ã¤"' in cli.fails("publish", path, "--dry-run")
    path.write_text(as_csv(rows).replace(",seal", ",other"), "utf-8")
    assert "ties each reply to its review" in cli.fails("publish", path, "--dry-run")
