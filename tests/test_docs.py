import re
from pathlib import Path

import pytest

from widearea import settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("section", ["Camera", "Clock", "Route", "Detect", "Sort", "Reid", "Link"])
def test_the_settings_page_has_every_key_with_its_default(section):
    page = (ROOT / "docs/settings.md").read_text()
    for name, field in getattr(settings, section).model_fields.items():
        default = "" if field.is_required() or field.default in (None, []) else f"`{field.default}`"
        default = default.lower().replace(".0`", "`")
        assert f"{field.alias or name}` | {default} | {field.description} |" in page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
