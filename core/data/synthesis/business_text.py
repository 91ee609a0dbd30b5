"""The text of receipts, forms, tables, labels and signs, which has more digits and capitals than prose."""

import re
import string
from collections.abc import Callable, Sequence
from random import Random

# In a template, # is a random digit, ^ a random capital, and <field> is expanded by `generate_text`.
RECEIPT_TEMPLATES = (
    "<key> <amount>", "<key>: <amount>", "<key> <key> <amount>", "<key> <key>", "<key> <key> :", "<key> (<key>)",
    "<key> <key> @ #%", "<key> ## % <amount>", "<key> @#.##%", "# x <amount>", "# X #.####", "<key> ....... <amount>",
    "# <word> <word> <amount>", "## <word> <word> <quantity>", "<word> <word> <quantity>", "<word> <quantity>*##",
    "<word> #^^ ##^", "######## <word>", "#############", "^^#######-###", "^^#########", "*** <word> <word> ***",
    "** <key> **", "-- <word> <word> --", "==== <key> ====", "<amount> <amount>", "<amount> ^", "<amount>^^",
    "^^ <amount>", "<key> (^^)", "<key>/<key>", "^.<key>",
)  # fmt: skip
FORM_TEMPLATES = (
    "<key> : <name> <name>", "<key>: ##/##/20##", "<key> ##-##-## ##:##", "<key>: ########", "<key> No.: ^^######",
    "<key> <hash> ####", "<key><hash>: ##", "<name> <name>", "<name> ^. <name>", "<name>, <name> #####", "<name>:",
    "<name> <name>:", "<word>: <word>", "No. ##, <name> <name> #/##,", "## <name> <name>, ^^ #####-####",
    "<name> <name> (#######-^)", "(###) ###-####", "Tel: ##-#### ####", "+## ### ### ###", "##:##:##", "#:## PM",
    "##:##AM", "##.##.20##", "##/##/##", "<name> ##, 19##", "## <name> 20##", "<name> <word> . . . . . ##",
    "<word>@<word>.com", "www.<word>.com", "☑ <name> <word> <word>", "☐ <name> <word> <word>", "☒ <name> <word>",
    "☐ <name> ☐ <name>", "☒ <name> ☑ <name>",
)  # fmt: skip
SIGN_TEMPLATES = (
    "<word>", "<word>", "<name>", "<name>", "<word> <word>", "<word> <word>", "<word> <word> <word>", "<name> <name>",
    "<name> <word> <word>", "<word> & <word>", "<word>/<word>", "<word>-<word> <word>", "<name> <word>!",
)  # fmt: skip
CELL_TEMPLATES = (
    "<amount>", "<amount>", "<amount>", "<amount>", "-<amount>", "(<amount>)", "<quantity>", "<key>", "#", "#", "#",
    "##", "##", "###", "####", "#.#", ".##", "-.##", "-#", "-#.#", "#%", "^", "^^", "^^^", "+", "-", "-", "*", ":", "=",
)  # fmt: skip
SYMBOL_TEMPLATES = (
    "<word> <quantity>, <quantity>", "<word> ≤ <quantity>", "<word> ≥ ##", "<word> <= #", "<word> > ##", "^ ≠ #",
    "<quantity> ± #%", "<word> ≈ <quantity>", "#–## <quantity>", "# × # = ##", "## ÷ #", "#º #ª", "§ ## ¶ #",
    "<word>.<power> <name>", "<word>,<power> <word>", "<word><power> <word><power>", "10<power> <word>",
    "10⁻<power> <quantity>", "#<fraction> <word>", "<fraction> <word> <fraction>", "^₂^ ^^₃", "<name>† <word>",
    "✓ <name>", "• <name> <word>", "■ <name> <word>", "★ <word>", "← <name> <name> →", "↑ #.#% ↓ #.#%", "№ ##",
    "<word> | <name> · <name>", "<name>® <word>™", "© 20## <name>", "¿<name> <word>? ¡<name>!", "<price> <word>",
    "<word> <price> <word> <price>",
)  # fmt: skip
TEMPLATE_WEIGHTS = frozendict(
    {RECEIPT_TEMPLATES: 26, FORM_TEMPLATES: 26, SIGN_TEMPLATES: 18, CELL_TEMPLATES: 14, SYMBOL_TEMPLATES: 16}
)
KEYWORDS = """
    total total total subtotal sub-total amount amt qty quantity price unit item items description code tax tax vat gst
    cash change card credit debit balance due paid payment discount disc rounding net gross incl. excl. invoice receipt
    bill order ref no. id date time cashier customer member table service charge sales summary rate tel fax phone
    name address to from re subject page pages account company signature yes no n/a exp lot batch serial model size
"""
CURRENCIES = "$ $ $ € € £ ¥ ₹ ₽ ₴ ₺ USD EUR CHF Kč zł kr Ft ¢"
UNITS = "g kg mg μg μm ml mL l L m cm mm km m² m³ cm² km/h °C °F ° % ‰ V W kW kWh mA Ω kΩ Hz MB GB oz lb pcs x ' \""
SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FRACTIONS = "¼½¾⅓⅔"


class BusinessTextGenerator:
    def __init__(self, corpora: Sequence[Sequence[str]], weights: Sequence[float]) -> None:
        self._corpora, self._weights = corpora, weights

    def generate_text(self, random: Random) -> str:
        if random.random() < 0.015:
            return _generate_machine_readable_zone(random)
        (templates,) = random.choices(list(TEMPLATE_WEIGHTS), list(TEMPLATE_WEIGHTS.values()))
        return self.fill_template(random.choice(templates), random)

    def fill_template(self, template: str, random: Random) -> str:
        (corpus,) = random.choices(self._corpora, self._weights)
        change_case = random.choice((str.upper, str.upper, str.capitalize, str.lower))
        change_name_case = str.upper if change_case is str.upper else str.capitalize
        fields: dict[str, Callable[[], str]] = {
            "#": lambda: random.choice(string.digits),
            "^": lambda: random.choice(string.ascii_uppercase),
            "<hash>": lambda: "#",
            "<word>": lambda: change_case(_choose_word(corpus, random)),
            "<name>": lambda: change_name_case(_choose_word(corpus, random)),
            "<key>": lambda: change_case(random.choice(KEYWORDS.split())),
            "<amount>": lambda: _generate_amount(random),
            "<price>": lambda: f"{random.choice(CURRENCIES.split())}{random.randrange(1000)}",
            "<quantity>": lambda: _generate_quantity(random),
            "<power>": lambda: "".join(random.choices(SUPERSCRIPT_DIGITS, k=random.randint(1, 2))),
            "<fraction>": lambda: random.choice(FRACTIONS),
        }
        return re.sub(r"[#^]|<[a-z]+>", lambda match: fields[match[0]](), template)


def _choose_word(corpus: Sequence[str], random: Random) -> str:
    """Prefer content words, which are longer. Some lose letters, as abbreviations and unfamiliar names do."""
    word = max((re.sub(r"\W", "", candidate) for candidate in random.choices(corpus, k=2)), key=len)[:10]
    if random.random() < 0.2:
        word = word[:1] + "".join(letter for letter in word[1:] if random.random() < 0.7)
    return word or "a"


def _generate_amount(random: Random) -> str:
    cents = random.choice((0, 0, 50, 90, 99, *random.choices(range(100), k=4)))
    amount = f"{random.randrange(10 ** random.choice((0, 1, 1, 2, 2, 2, 3, 4, 6))):,}.{cents:02}"
    if random.random() < 0.25:
        amount = amount.translate(str.maketrans(".,", random.choice((",.", ", "))))
    if random.random() < 0.6:
        return amount
    currency = random.choice(CURRENCIES.split())
    if random.random() < 0.2:
        currency = "".join(random.choices(string.ascii_uppercase, k=2))
    return random.choice((currency + amount, f"{currency} {amount}", f"{amount} {currency}"))


def _generate_quantity(random: Random) -> str:
    return f"{random.randrange(10 ** random.randint(1, 3))}{random.choice(('', ' '))}{random.choice(UNITS.split())}"


def _generate_machine_readable_zone(random: Random) -> str:
    alphabets = string.ascii_uppercase, string.digits, "<"
    return "".join("".join(random.choices(random.choice(alphabets), k=random.randint(1, 9))) for _ in range(6))
