"""Forms: labels with their values beside, under or over them, among boxes to tick, tables and small print."""

from odl_sdk.rendering.marks import Align
from odl_sdk.training.reading.synthetic.draft import Draft
from odl_sdk.training.reading.synthetic.filling import Field, Filling
from odl_sdk.training.reading.synthetic.tables import table
from odl_sdk.training.reading.synthetic.values import FIELDS, OPTIONS
from odl_sdk.training.reading.wording import listed

_HINTS = listed(FIELDS["words"]["hints"])


class Form(Filling):
    """Each section is set from `x` and baseline `y` in `room` ems, and returns the baseline after it."""

    def beside(self, x: float, y: float, room: float) -> float:
        """Rows of labels with values to their right, in one column or several."""
        rng, draft = self.rng, self.draft
        columns = rng.choice([1, 1, 2, 2, 3][: max(1, int(room / 11))])
        rows = [[self.field() for _ in range(columns)] for _ in range(rng.randint(1, 6 - columns))]
        step, pitch = room / columns, rng.choice([1.2, 1.5, 2, 2.4, rng.uniform(1.2, 3.5)])
        style = rng.choice(["tab", "tab", "tab", "close", "close", "loose", "loose", "far", "flush"])
        narrow = step * rng.uniform(0.3, 0.6)
        widths = [min(narrow, max(self.span(row[i].label) for row in rows)) for i in range(columns)]
        gap = rng.choice([0.6, 1.5, rng.uniform(0.5, step / 4)])
        printed = self.printed._replace(leading=1.15, align="right" if style == "flush" else "left")
        for row in rows:
            lowest = y
            for i, field in enumerate(row):
                if columns > 1 and draft.chance(0.1):
                    continue
                left, tabbed = x + i * step, style in ("tab", "flush", "far")
                key = draft.write(field.label, left, y, widths[i] if tabbed else step * 0.6, printed, "key")
                start = max(key.end, left + widths[i]) + gap if tabbed else key.end + rng.uniform(0.3, 1)
                start += rng.uniform(0, step / 4) if style == "loose" else 0
                type = self.filled._replace(align="right") if style == "far" else None
                line = y if tabbed and draft.chance(0.4) else key.baseline
                value = self.fill(field, key, start, line, max(left + step - start - 1, 4), type=type)
                lowest = max(lowest, key.baseline, value.baseline)
                if draft.chance(0.06):
                    lowest = self.hint(rng.choice([left, start]), lowest + 1.1)
            y = lowest + pitch
        return y

    def hint(self, x: float, y: float) -> float:
        """A note on how to fill in a field, which is neither its label nor its value."""
        text = self.rng.choice([*_HINTS, f"({self.draft.values.term().title()})"])
        return self.draft.write(text, x, y, 20, self.printed._replace(size=0.8), "text").baseline

    def lists(self, x: float, y: float, room: float) -> float:
        """Labels with several entries each, one under another."""
        rng, columns, lowest = self.rng, self.rng.randint(1, 3 if room > 40 else 1), y
        under, step = self.draft.chance(0.5), room / columns
        filled = self.filled._replace(leading=rng.uniform(1.1, 2))
        for i in range(columns):
            field = self.field(rng.choice(["person", "phrase", "company"]))
            field = field._replace(value=self.draft.values.of("list"))
            key = self.draft.write(field.label, x + i * step, y, step / 2, self.printed, "key")
            left = x + i * step + rng.choice([0, 2]) if under else key.end + rng.uniform(0.5, 3)
            line = key.baseline + under * rng.uniform(1.3, 2.6)
            value = self.fill(field, key, left, line, max(x + (i + 1) * step - left - 1, 5), type=filled)
            lowest = max(lowest, value.baseline)
        return lowest + filled.leading + rng.uniform(0.5, 2)

    def counts(self, x: float, y: float, room: float) -> float:
        """Blanks for a number, which stand before their labels."""
        gap, pitch = self.rng.uniform(0.6, 3), self.rng.uniform(1.4, 2.4)
        for _ in range(self.rng.randint(1, 3)):
            field = self.field("number")
            field = Field(field.label.rstrip(": "), self.draft.values.of("age"), [])
            value = self.draft.write(field.value, x, y, room, self.filled, "value")
            key = self.draft.write(field.label, value.end + gap, y, room, self.printed, "key")
            self.ask(field, key, value.words)
            y = key.baseline + pitch
        return y + 1

    def inline(self, x: float, y: float, room: float) -> float:
        """Fields that follow each other along the lines."""
        rng, pitch = self.rng, self.rng.uniform(1.4, 2.8)
        for _ in range(rng.randint(1, 3)):
            left, lowest = x, y
            while left < x + room * 0.7:
                field = self.field()
                key = self.draft.write(field.label, left, y, max(x + room - left, 8), self.printed, "key")
                start = key.end + rng.choice([0.4, 0.8, rng.uniform(0.4, 4)])
                space = max(x + room - start, 6)
                lowest = max(lowest, self.fill(field, key, start, key.baseline, space).baseline)
                left = start + min(self.span(field.value, self.filled) or 6, space) + rng.uniform(1, 8)
            y = lowest + pitch
        return y

    def stacked(self, x: float, y: float, room: float) -> float:
        """Boxes with the label at the top, or lines with the label under them."""
        rng, captioned = self.rng, self.draft.chance(0.25)
        align: Align = "center" if self.draft.chance(0.5 if captioned else 0.2) else "left"
        printed = self.printed._replace(size=rng.uniform(0.7, 1), leading=1.1, align=align)
        filled, drop = (
            self.filled._replace(align=align, leading=1.15),
            rng.uniform(1.25, 1.6 if captioned else 2.6),
        )
        indent = rng.choice([0, 0, 1, 3])
        for _ in range(rng.randint(1, 3)):
            columns = rng.randint(1, max(1, min(4, int(room / 11))))
            step, lowest = room / columns, y
            for i in range(columns):
                field, left, shift = self.field(), x + i * step, indent * rng.random()
                if captioned:
                    value = self.draft.write(field.value, left + shift, y, step - 2 - shift, filled, "value")
                    key = self.draft.write(
                        field.label, left, max(value.baseline, y) + drop, step - 2, printed, "key"
                    )
                    self.ask(field, key, value.words)
                else:
                    key = self.draft.write(field.label, left, y, step - 2, printed, "key")
                    value = self.fill(
                        field, key, left + shift, key.baseline + drop, step - 2 - shift, type=filled
                    )
                lowest = max(lowest, key.baseline, value.baseline)
            y = lowest + drop + rng.uniform(0.8 if captioned else 0, 1.8)
        return y

    def passage(self, x: float, y: float, room: float) -> float:
        """A label with a paragraph that runs on from it, hangs beside it or stands under it."""
        rng, field = self.rng, self.field("passage")
        key = self.draft.write(field.label, x, y, room, self.printed, "key")
        start, style = key.end - x + rng.uniform(0.4, 3), rng.choice(["run on", "hanging", "under"])
        if field.value and self.draft.chance(0.2):
            field = field._replace(value=f"{field.value}\n{self.draft.values.prose(1)}")
        if style == "under" or start > room * 0.6:
            shift = rng.choice([0, 0, rng.uniform(0, 10)])
            if self.draft.chance(0.25):
                self.hint(key.end + 0.5, key.baseline)
            value = self.fill(field, key, x + shift, key.baseline + rng.uniform(1.3, 4), room - shift)
        elif style == "hanging":
            value = self.fill(field, key, x + start, key.baseline, room - start)
        else:
            value = self.fill(field, key, x, key.baseline, room, start)
        return value.baseline + self.filled.leading + rng.uniform(0.2, 2)

    def choices(self, x: float, y: float, room: float) -> float:
        """Options of which one is ticked. The label asks for that option, and the option for its tick."""
        rng, draft, field = self.rng, self.draft, self.field("answer")
        key = draft.write(field.label, x, y, room * 0.6, self.printed, "key")
        options = [o for o in rng.sample(OPTIONS, rng.randint(2, 4)) if o.lower() not in self.used]
        self.used.update(option.lower() for option in options)
        tick, blank = rng.choice([("☑", "☐"), ("☒", "☐"), ("X", ""), ("x", ""), ("X", "☐")])
        across, leading, chosen = draft.chance(0.55), draft.chance(0.55), rng.randrange(len(options) or 1)
        left, y = (
            (key.end + 2, key.baseline) if draft.chance(0.6) else (x + rng.uniform(0, 4), key.baseline + 1.8)
        )
        gap, pitch = rng.uniform(0.4, 1.8), rng.uniform(1.3, 2.2)
        for i, option in enumerate(options):
            name = draft.write(option, left + (0.8 + gap) * leading, y, room, self.printed, "key")
            at = left if leading else name.end + gap
            mark = draft.write(tick if i == chosen else blank, at, y, 3, self.printed, "value")
            if i == chosen:
                self.ask(field, key, name.words)
            if mark.words and (i == chosen or draft.chance(0.3)):
                draft.ask(f'What is the content in the "{option}" field?', mark.words, name.words)
            left, y = (max(name.end, at + 1) + gap + rng.uniform(1, 4), y) if across else (left, y + pitch)
        return y + 2

    def grid(self, x: float, y: float, room: float) -> float:
        return table(self.draft, x, y, room, self.rng.choice([1, 1, 2, 3]), self.printed, self.filled)

    def heading(self, x: float, y: float, room: float) -> float:
        rng, values = self.rng, self.draft.values
        text = rng.choice([values.label(), f"{values.term()} {values.term()}".title(), values.of("company")])
        type = self.printed._replace(
            size=rng.uniform(1, 1.7), leading=1.2, align=rng.choice(["left", "center"])
        )
        piece = self.draft.write(
            text.upper() if self.draft.chance(0.6) else text, x, y + 0.5, room, type, "title"
        )
        return piece.baseline + rng.uniform(1.6, 3.5)

    def small_print(self, x: float, y: float, room: float) -> float:
        """Text that answers nothing, though it may repeat a label's words."""
        rng, values = self.rng, self.draft.values
        echo = (
            f"Give the {rng.choice(sorted(self.used))} in full. "
            if self.used and self.draft.chance(0.5)
            else ""
        )
        type = self.printed._replace(
            size=rng.uniform(0.7, 1), leading=1.2, align=rng.choice(["left", "left", "center"])
        )
        text = rng.choice(
            [echo + values.prose(rng.randint(1, 2)), f"({values.term()})", values.of("address")]
        )
        return self.draft.write(text, x, y + 0.7, room, type, "text").baseline + rng.uniform(1.8, 3.5)

    def halves(self, x: float, y: float, room: float) -> float:
        """Two sections side by side, whose lines need not be level."""
        split = room * self.rng.uniform(0.42, 0.58)
        sections = [
            self.beside,
            self.beside,
            self.beside,
            self.stacked,
            self.small_print,
            self.passage,
            self.lists,
        ]
        left, right = self.rng.choices(sections, k=2)
        return max(
            left(x, y, split - 2),
            right(x + split, y + self.rng.choice([0, self.rng.random() * 2]), room - split),
        )


def form(draft: Draft) -> None:
    page, rng, values = Form(draft), draft.rng, draft.values
    if draft.chance(0.25):
        strip = [values.of(kind) for kind in ("date", "time", "phone", "company")]
        for i, text in enumerate(strip):
            draft.write(text, i * draft.width / 4, -3, draft.width / 4, page.printed, "furniture")
    y = page.heading(0, 0, draft.width) if draft.chance(0.8) else 0
    sections = {page.beside: 7, page.inline: 3, page.stacked: 2.5, page.passage: 3, page.halves: 3}
    sections |= {
        page.choices: 1.3,
        page.grid: 1.5,
        page.heading: 1.5,
        page.small_print: 2,
        page.lists: 1.3,
        page.counts: 0.4,
    }
    enough = rng.choice([15, 40, 60, 80, 100, 150])
    while len(draft.words) < enough:
        (section,) = rng.choices(list(sections), list(sections.values()))
        margin = rng.choice([0, 0, 0, rng.uniform(0, 8)])
        y = section(margin, y, draft.width - margin) + rng.choice([0, rng.uniform(0, 3)])
    if draft.chance(0.5):
        draft.write(
            values.of("code"),
            rng.uniform(0, draft.width),
            y + rng.uniform(1, 9),
            20,
            draft.type(),
            "furniture",
        )
    if draft.chance(0.2):  # a stamp up the margin
        piece = draft.write(
            values.fake.numerify("#" * 8), draft.width + 2, rng.uniform(0, y), 20, page.printed, "furniture"
        )
        word = draft.words[piece.words[0]]
        draft.words[piece.words[0]] = word._replace(right=word.left + 1.4, bottom=word.top + 7)
    page.ask_for_absent()
