"""MkDocs hooks. They write the two pages that come from the code, and bring into the site the files
of the repository that pages link to, so that the same links work in both places."""

import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

import mteqa
import mteqa.testing

ROOT = Path(__file__).parents[1]
OUTSIDE_LINK = re.compile(r"\]\(\.\./([^)#]+)\)")
FLAGS_PAGE = """# Every flag

This page is made from the code. [Commands](commands.md) says what each one prints.

::: mkdocs-click
    :module: mteqa.cli
    :command: app
    :prog_name: mteqa
    :depth: 1
"""


def names_page():
    names = [f"mteqa.{name}" for name in mteqa.__all__]
    names += [f"mteqa.testing.{name}" for name in mteqa.testing.__all__]
    opening = "# Every name\n\nThis page is made from the code. Start from [Python API](api.md).\n"
    return "\n".join([opening, *(f"::: {name}\n" for name in names)])


def page_for(path):
    """A file as a page that shows it, and a folder as one that shows each of its files."""
    files = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
    shown = (
        f"## {file.name}\n\n````{file.suffix[1:]}\n{file.read_text('utf-8')}\n````"
        for file in files
    )
    return "\n\n".join([f"# {path.relative_to(ROOT)}", *shown])


def address_of(name):
    """A notebook is for downloading, and anything else is for reading."""
    return f"source/{name}" if name.endswith(".ipynb") else f"source/{name}.md"


def on_files(files, config):
    pages = {"every-flag.md": FLAGS_PAGE, "every-name.md": names_page()}
    texts = (file.content_string for file in files.documentation_pages())
    for name in sorted({name for text in texts for name in OUTSIDE_LINK.findall(text)}):
        path = ROOT / name
        pages[address_of(name)] = (
            path.read_text("utf-8") if path.suffix == ".ipynb" else page_for(path)
        )
    for address, content in pages.items():
        inclusion = InclusionLevel.NOT_IN_NAV if "/" in address else InclusionLevel.INCLUDED
        files.append(File.generated(config, address, content=content, inclusion=inclusion))
    return files


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri.startswith("source/"):
        return markdown
    return OUTSIDE_LINK.sub(lambda link: f"]({address_of(link[1])})", markdown)
