"""Draws a report as SVG: a panel for each figure, with a bar for each model's lead."""

import math
import textwrap
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bench.markdown import setting
from bench.results import Report, Table

COLUMNS = 2
MARGIN = 16
ROW = 18
LABEL_WIDTH = 150
BAR_WIDTH = 230
PANEL_WIDTH = LABEL_WIDTH + BAR_WIDTH + 50
CHARACTER_WIDTH = 6.5
INK, FAINT, AHEAD, BEHIND = "#1f2328", "#6e7781", "#4c9f70", "#d9822b"


def add(parent: Element, tag: str, text: str | None = None, **attributes: str | float) -> Element:
    spelt = {name: value if isinstance(value, str) else f"{value:.5g}" for name, value in attributes.items()}
    element = SubElement(parent, tag, {name.replace("_", "-"): value for name, value in spelt.items()})
    element.text = text
    return element


def draw_panel(panel: Element, table: Table) -> None:
    leads, target = table.leads(), table.figure.target or 1
    bars = [(model, leads.get(model)) for model in table.results] + [("Geometric mean", table.mean_lead())]
    scale = BAR_WIDTH / max(2, target, *leads.values())
    add(panel, "text", table.figure.heading, y=ROW - 6, font_weight="bold")
    for row, (label, lead) in enumerate(bars, 1):
        line = add(panel, "g", transform=f"translate(0 {row * ROW})", font_weight=700 if row == len(bars) else 400)
        add(line, "text", label, x=LABEL_WIDTH - 6, y=13, text_anchor="end")
        add(line, "text", "-" if lead is None else f"{lead:.2f}", x=LABEL_WIDTH + BAR_WIDTH + 6, y=13)
        if lead is not None:
            add(line, "rect", x=LABEL_WIDTH, y=2, width=lead * scale, height=14, fill=AHEAD if lead >= 1 else BEHIND)
    for ratio, dashes in ((1, "none"), (target, "3 3")):
        x = LABEL_WIDTH + ratio * scale
        add(panel, "line", x1=x, x2=x, y1=ROW, y2=(len(bars) + 1) * ROW, stroke=INK, stroke_dasharray=dashes)


def chart(report: Report) -> str:
    width = 2 * MARGIN + PANEL_WIDTH * min(COLUMNS, len(report.tables))
    panel_height = ROW * (3 + max(len(table.results) for table in report.tables))
    panels_end = MARGIN + panel_height * math.ceil(len(report.tables) / COLUMNS)
    key = "The best peer's figure over Sporeling's: longer is better. The solid line is 1, the dashed one the target."
    caption = textwrap.wrap(f"{key} {setting(report)}", int((width - 2 * MARGIN) / CHARACTER_WIDTH))
    height = panels_end + ROW * len(caption) + MARGIN

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", width=str(width), viewBox=f"0 0 {width} {height}")
    add(svg, "rect", width=width, height=height, fill="white")
    page = add(svg, "g", font_family="Helvetica, Arial, sans-serif", font_size=12, fill=INK)
    for index, table in enumerate(report.tables):
        x, y = MARGIN + index % COLUMNS * PANEL_WIDTH, MARGIN + index // COLUMNS * panel_height
        draw_panel(add(page, "g", transform=f"translate({x} {y})"), table)
    for row, line in enumerate(caption):
        add(page, "text", line, x=MARGIN, y=panels_end + row * ROW + 12, fill=FAINT)
    indent(svg)
    return tostring(svg, "unicode") + "\n"
