"""Reads help articles from Markdown, HTML, text, and tables of title, body and url."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import frontmatter
from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt
from yaml import YAMLError

from reviewbot.errors import ReviewbotError
from reviewbot.profile import Article
from reviewbot.sources import limits
from reviewbot.sources.columns import Columns
from reviewbot.sources.files import SUFFIXES, Source, is_hidden, lines_of
from reviewbot.sources.tables import read_rows
from reviewbot.spreadsheets import CONTROLS

MARKDOWN, HTML, TEXT = (".md", ".markdown", ".mdx"), (".html", ".htm"), (".txt",)
READABLE = (*MARKDOWN, *HTML, *TEXT, *SUFFIXES)
COLUMNS = {
    "title": ("title", "question", "name", "subject"),
    "body": ("body", "answer", "content", "text", "description"),
    "url": ("htmlurl", "url", "link"),
}
HEADINGS = ("h1", "h2", "h3", "h4", "summary", "dt")
BLOCKS = ("p", "div", "dd", "blockquote", "section", "details", "body")
NOT_PROSE = "script, style, template, nav, footer, aside, form, button, table, pre, [hidden]"
WEB_LINK = re.compile(r"https?://\S+")
LONGEST_TITLE = 200  # characters

_markdown = MarkdownIt().enable("table")


@dataclass
class Found:
    by_file: dict[str, list[Article]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def read_articles(paths: Sequence[Path], encoding: str = "utf-8") -> Found:
    """Read files and folders. A bad file or row is named in `problems`, and the rest are read."""
    found = Found()
    for path in (file for given in paths for file in _files(given, found.problems)):
        try:
            found.by_file[str(path)] = articles_in(Source.of(path), encoding, found.problems)
        except (ReviewbotError, OSError) as error:
            found.problems.append(str(error))
    return found


def articles_in(source: Source, encoding: str, problems: list[str]) -> list[Article]:
    """Read one file, and add its bad rows to `problems`."""
    if not (articles := list(_read(source, encoding, problems))):
        raise ReviewbotError(f"{source.name} has no title with text under it.")
    return [each.model_copy(update={"path": str(source.path)}) for each in articles]


def _files(path: Path, problems: list[str]) -> list[Path]:
    path = path.resolve()
    if not path.is_dir():
        return [path]
    inside = (p for p in path.rglob("*") if p.suffix.lower() in READABLE and p.is_file())
    files = [*islice((p for p in inside if not is_hidden(p.relative_to(path))), limits.MEMBERS + 1)]
    if len(files) > limits.MEMBERS:
        raise ReviewbotError(f"{path} holds over {limits.MEMBERS:,} files. Add fewer at once.")
    if not files:
        problems.append(f"{path} holds no file that ends in {', '.join(READABLE)}.")
    return sorted(files)


def _read(source: Source, encoding: str, problems: list[str]) -> Iterator[Article]:
    if source.suffix not in READABLE:
        raise ReviewbotError(f"{source.name} cannot be read. Use {', '.join(READABLE)}.")
    if source.suffix in SUFFIXES:
        yield from _table(source, encoding, problems)
        return
    limits.require_size(source.name, source.size, limits.ARTICLE_FILE)
    name = re.sub("[-_]+", " ", source.path.stem)
    if source.suffix in HTML:  # a page says its own encoding
        with source.open() as file:
            yield from _page(BeautifulSoup(file.read(), "lxml"), name)
        return
    text = "\n".join("".join(lines_of(source, encoding, limits.ARTICLE_FILE)).splitlines())
    text = text.replace("\u00a0", " ")  # after "#" or "1.", Markdown needs a plain space
    try:
        about, body = frontmatter.parse(text) if source.suffix in MARKDOWN else _titled(text)
    except (YAMLError, ValueError, TypeError) as error:
        raise ReviewbotError(f"The front matter of {source.name} is not valid YAML.") from error
    url = about.get("url") or about.get("link") or about.get("canonical_url") or ""
    yield from _sections(_rendered(body), str(about.get("title") or name), str(url))


def _titled(text: str) -> tuple[dict[str, object], str]:
    """Take the first line of plain text for its title, if it looks like one."""
    first, _, rest = text.strip().partition("\n")
    titled = rest.strip() and len(first) <= LONGEST_TITLE and not first.rstrip().endswith(".")
    return ({"title": first}, html.escape(rest)) if titled else ({}, html.escape(text))


def _table(source: Source, encoding: str, problems: list[str]) -> Iterator[Article]:
    columns = Columns(usual=COLUMNS)
    columns.advice = "Name that column {} in the header row."
    for row in read_rows(source, ("title", "body"), encoding, columns):
        title, body, url = (row.cells.get(part, "") for part in COLUMNS)
        articles = [*_sections(_rendered(body), title, url)] if title and not row.overflows else []
        if not articles:
            problems.append(f"{source.name}, line {row.line}: a row needs one title and one body.")
        yield from articles


def _rendered(markdown: str) -> Tag:
    return BeautifulSoup(_markdown.render(markdown), "lxml")


def _page(page: BeautifulSoup, name: str) -> Iterator[Article]:
    link = page.select_one("link[rel=canonical][href], meta[property='og:url'][content]")
    url = str(link.get("href") or link.get("content")) if link else ""
    title = _words(page.title) if page.title else name
    articles = page.select("article")
    main = articles[0] if len(articles) == 1 else page.select_one("main, [role=main]") or page.body
    for banner in page.select("body > header"):
        if not banner.h1:
            banner.decompose()
    return _sections(main or page, title, url)


def _sections(page: Tag, title: str, url: str) -> Iterator[Article]:
    """Yield an article for each heading. A lower heading keeps the page's title before it."""
    url = url.strip() if WEB_LINK.fullmatch(url.strip()) else ""
    sections: list[tuple[str, list[str]]] = [(title, [])]
    for kind, text in _blocks(page):
        passages = sections[-1][1]
        if kind in HEADINGS:
            title = text if kind == "h1" else title
            whole = kind == "h1" or text.endswith(("?", "？"))
            sections.append((text if whole else f"{title}: {text}", []))
        elif kind == "list" and passages and passages[-1].endswith((":", "：")):
            passages[-1] += f"\n{text}"
        else:
            passages.append(text)
    for heading, passages in sections:
        if passages:
            yield Article(title=_clean(heading)[:LONGEST_TITLE], passages=tuple(passages), url=url)


def _blocks(page: Tag) -> Iterator[tuple[str, str]]:
    """Yield each heading, list and paragraph in order, with its tag or "list"."""
    for unwanted in page.select(NOT_PROSE):
        unwanted.extract()
    for line_break in page.select("br"):
        line_break.replace_with(" ")
    for link in page.select("a[href]"):  # "see here" means nothing without its address
        href = str(link["href"]).removeprefix("mailto:")
        absolute = WEB_LINK.fullmatch(href) or href != link["href"]
        if absolute and _words(link) not in href and not link.find_parent(HEADINGS):
            link.append(f" ({href})")
    kinds = (*HEADINGS, *BLOCKS, "ol", "ul")
    for tag in page.find_all(kinds) or [page]:
        if tag.find_parent(("ol", "ul")):
            continue
        if tag.name in ("ol", "ul"):
            items = filter(None, map(_words, tag.find_all("li", recursive=False)))
            mark = "{}. " if tag.name == "ol" else "- "
            kind, text = "list", "\n".join(mark.format(n) + i for n, i in enumerate(items, 1))
        else:  # text beside inner blocks is a paragraph too
            own = (
                c for c in tag if not (isinstance(c, Tag) and (c.name in kinds or c.find(kinds)))
            )
            kind, text = tag.name, _clean("".join(child.get_text() for child in own))
        if text:
            yield kind, text


def _words(tag: Tag) -> str:
    return _clean(tag.get_text())


def _clean(text: str) -> str:
    return " ".join(CONTROLS.sub(" ", text).split())
