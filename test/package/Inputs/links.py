"""links.py FOLDER: fails if a page there links to a file outside it, or to a file or heading that does not exist."""

import re
import sys
from pathlib import Path


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def headings(page):
    titles = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


folder = Path(sys.argv[1]).resolve()
links = [(page, link) for page in folder.rglob("*.md") for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))]
dead = []
for page, link in links:
    name, _, heading = link.partition("#")
    target = (page.parent / name).resolve() if name else page
    if not target.is_relative_to(folder) or not target.exists() or (heading and heading not in headings(target)):
        dead.append(f"{page.relative_to(folder)}: {link}")
if dead or not links:
    sys.exit("\n".join(dead) or "there are no links")
