"""Receipts and invoices whose sums add up."""

from odl_sdk.rendering.marks import Type
from odl_sdk.training.reading.synthetic.draft import Draft
from odl_sdk.training.reading.synthetic.values import GOODS
from odl_sdk.training.reading.wording import RECEIPT, WORDING, about_label, about_receipt, listed

_LABELS = {
    "date": "Date|Date|Invoice Date|Issued|",
    "time": "Time|",
    "phone": "Tel|Phone|Ph|",
    "receipt number": "Receipt No.|Invoice No.|Invoice #|Receipt #|Bill No|Check",
    "cashier": "Cashier|Server|Served by|Operator",
    "subtotal price": "Subtotal|Sub Total|Sub-total|Net Amount|Total excl. tax",
    "discounted price in total": "Discount|Savings|Coupon|Discount 10%",
    "service charge": "Service|Service Charge|Gratuity",
    "tax amount": "Tax|VAT|Sales Tax|GST|VAT 20%|Tax (8%)",
    "total price": "Total|Total|Total|Grand Total|Amount Due|Total Due|Balance Due|Total to pay|Total Paid",
    "amount of price paid in cash": "Cash|Cash Tendered|Tendered|Cash paid",
    "amount of change in cash": "Change|Change Due",
    "amount of price paid in credit/debit card": "Visa|Card|Mastercard|Debit Card|Credit Card",
}
_SHOPS = ("Cafe", "Market", "Bakery", "Hardware", "Ltd", "Store")
_DETAILS = {"date": "date", "time": "time", "receipt number": "code", "cashier": "given"}


class Receipt:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.rng, self.y = draft, draft.rng, 0.0
        self.type, self.pitch = draft.type()._replace(leading=1.2), draft.rng.uniform(1.2, 2)
        self.capitals, self.colon = draft.chance(0.4), draft.rng.choice(["", ":"])
        self.currency = draft.rng.choice(["", "", "", "$", "$", "€", "£"])
        self.unsaid = {*_LABELS, "address"}

    def line(self, text: str, role: str, x: float = 0, type: Type | None = None) -> list[int]:
        text = text.upper() if self.capitals else text
        piece = self.draft.write(text, x, self.y, self.draft.width - x, type or self.type, role)
        self.y = max(self.y, piece.baseline) + self.pitch
        return piece.words

    def ask(self, name: str, answer: list[int], key: list[int]) -> None:
        self.unsaid.discard(name)
        name = self.rng.choice([name, "total"]) if name == "total price" else name
        for _ in range(1 + name.startswith("total")):
            self.draft.ask(about_receipt(name, self.rng, self.draft.chance(0.7)), answer, key)

    def entry(self, name: str, value: str, x: float, flush: bool) -> None:
        """A labelled line, with its value close by or flush right."""
        label = self.rng.choice(listed(_LABELS[name]))
        label = (label.upper() if self.capitals else label) + (self.colon if label else "")
        key = self.draft.write(label, x, self.y, self.draft.width, self.type, "key")
        type = self.type._replace(align="right" if flush else "left")
        answer = self.line(value, "value", min(key.end + 0.5 * bool(label), self.draft.width - 6), type)
        self.ask(name, answer, key.words)
        if label and self.draft.chance(0.3):
            self.draft.ask(about_label(label, self.rng), answer, key.words)

    def head(self) -> None:
        draft, values = self.draft, self.draft.values
        type = self.type._replace(align=self.rng.choice(["center", "left"]))
        if draft.chance(0.2):
            self.line(
                self.rng.choice(["Invoice", "Receipt", "Welcome"]), "title", type=type._replace(size=1.4)
            )
        shop = f"{values.of('surname')} {self.rng.choice(_SHOPS)}"
        name = self.rng.choice([shop, values.of("company")])
        self.ask("company", self.line(name, "title", type=type._replace(size=self.rng.uniform(1, 1.6))), [])
        if draft.chance(0.75):
            self.ask("address", self.line(values.of("address"), "text", type=type), [])
        if draft.chance(0.5):
            self.entry("phone", values.of("phone"), 0, False)
        self.y += self.rng.uniform(0, 2)
        x = self.rng.choice([0, draft.width * 0.55]) if draft.width > 36 else 0
        for name in self.rng.sample(list(_DETAILS), self.rng.randint(1, 4)):
            self.entry(name, values.of(_DETAILS[name]), x, False)
        if draft.width > 36 and draft.chance(0.6):
            key = self.line(self.rng.choice(["Bill To", "Customer", "Sold to"]) + self.colon, "key")
            customer = self.line(f"{values.of('person')}\n{values.of('address')}", "value")
            draft.ask(self.rng.choice(["Who is the customer?", "Who is it billed to?"]), customer, key)
        self.y += self.rng.uniform(0, 2)

    def items(self) -> float:
        draft, total, counted = self.draft, 0.0, self.draft.chance(0.6)
        right = self.type._replace(align="right")
        priced = counted and draft.width > 36
        heads: dict[str, list[int]] = {"quantity": [], "each": []}
        if priced or draft.chance(0.5):
            draft.write(self.rng.choice(["Item", "Description"]), 0, self.y, 9, self.type, "column head")
            each = self.rng.choice(["Unit Price", "Rate", "Each", "Unit cost"]) * priced
            for column, text, x in (("quantity", "Qty" * counted, 0.55), ("each", each, 0.68)):
                heads[column] = draft.write(text, draft.width * x, self.y, 9, self.type, "column head").words
            self.line(self.rng.choice(["Amount", "Total", "Price"]), "column head", type=right)
        goods = self.rng.sample(GOODS, self.rng.randint(1, 6))
        for good in goods:
            count = self.rng.randint(1, 4) if counted else 1
            price = count * round(10 ** self.rng.uniform(0, 2.3), 2)
            name = draft.write(
                good.upper() if self.capitals else good, 0, self.y, draft.width, self.type, "cell"
            )
            cells = (
                ("quantity", str(count) * counted, 0.55),
                ("each", self.money(price / count) * priced, 0.68),
            )
            for column, text, x in cells:
                cell = draft.write(text, max(draft.width * x, name.end + 1), self.y, 9, self.type, "cell")
                if cell.words and draft.chance(0.35):
                    draft.ask(
                        self.rng.choice(WORDING[column]).format(good.lower()),
                        cell.words,
                        heads[column],
                        name.words,
                    )
            amount = self.line(self.money(price), "cell", type=right)
            if draft.chance(0.5):
                draft.ask(self.rng.choice(WORDING["item"]).format(good.lower()), amount, name.words)
            if len(goods) == 1:
                self.ask("name of menu", name.words, [])
            total += price
        self.y += self.rng.uniform(0, 1.5)
        return total

    def money(self, amount: float) -> str:
        return f"{self.currency}{amount:,.2f}"

    def sums(self, net: float) -> None:
        draft, x = self.draft, self.rng.choice([0, max(0, self.draft.width - 20)])
        rates = {
            "discounted price in total": (0.2, -0.1),
            "service charge": (0.2, 0.12),
            "tax amount": (0.7, 0.08),
        }
        extras = {name: round(net * rate, 2) for name, (often, rate) in rates.items() if draft.chance(often)}
        total = net + sum(extras.values())
        lines = (
            ({"subtotal price": net} if extras and draft.chance(0.85) else {})
            | extras
            | {"total price": total}
        )
        if draft.chance(0.45):
            cash = (total // 10 + 1) * 10
            lines |= {"amount of price paid in cash": cash, "amount of change in cash": cash - total}
        elif draft.chance(0.5):
            lines["amount of price paid in credit/debit card"] = total
        flush = draft.chance(0.85)
        for name, amount in lines.items():
            self.entry(name, self.money(amount), x, flush)


def receipt(draft: Draft) -> None:
    draft.width = draft.rng.choice([draft.rng.uniform(20, 30), draft.width])
    page = Receipt(draft)
    if draft.chance(0.9):
        page.head()
    page.sums(page.items())
    if draft.chance(0.6):
        page.y += 1
        page.line(draft.rng.choice(["Thank you for your visit!", draft.values.prose(1)]), "text")
    for name in draft.rng.sample(sorted(page.unsaid & set(RECEIPT)), min(2, len(page.unsaid))):
        draft.ask(about_receipt(name, draft.rng, everyday=True), [], [])
