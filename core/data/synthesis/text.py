"""Random text for synthetic lines: prose, numbers, source code, identifiers and single characters."""

import re
import string
from collections.abc import Callable, Sequence
from random import Random

# In the templates, # is a random digit, W a random word and ^ a random uppercase letter.
NUMBER_TEMPLATES = """
    # ## ## ### #### ##### ######## #.# ##.# #.## ##.## ###.## #.### 0.#### #,### ##,### #,###,### ##,##
    19## 20## 18## ##:## #:## ##:##:## ##.##.#### ##/##/## ####-##-## ###-#### ###-### ##–## ##-## -## -#.#
    +#.## ##% #.#% $## $#.## €## £#.## ##°C (#) (##) (19##), [#] [##] #. ##. #) ##, ##; #.#.# #/# №## §##
    #×## ±#.# ##th ###.##.#.### #e-## ##px 0x## ##########
"""
IDENTIFIER_ALPHABETS = (
    string.ascii_letters + string.digits * 2,
    string.ascii_letters + string.digits * 2,
    string.ascii_letters + string.digits * 2,
    string.ascii_uppercase + string.digits * 2,
    string.ascii_lowercase + string.digits,
    "0123456789abcdef",
    "0123456789ABCDEF",
    string.ascii_letters + string.digits + string.punctuation,
)
QUOTE_PAIRS = ("“”", "“”", "‘’", "„“", "«»", '""', "''", "()", "[]")
CODE_PUNCTUATION = "{ { { } } } }, }; }); [ ] ], ]; ( ) ), ); $ > # // /* */ <? ?>"
TERM_TEMPLATES = r"""
    --W --W --W --W-W --W-W --W=W -W -^ W_W W_W W_t _W __W__ ^^_^^^ W.W() W() W.W W.W.org www.W.cz W.W@W.com W@W.org
    https://W.com/W http://W.org/ https://W.io/W?W=## ftp://W:####/ /W/W/ /W/W.W ./W ~/.W/W ../W/*.W C:\W\W.W
    <W> [W] $W W::W W[#] v#.##.# ^^ ^^^ ^^^ ^^^^ ^^I ^I ^^Is I^ I^^ ^^^s ^^^-# ^/^ W/W C++
"""
STATEMENT_TEMPLATES = r"""
    W@W:~$ W -W | [W@W ~]$ W | $ W --W ./W | PS C:\W> W | \\W\W$ | >>> W(#) | ... W | // W W W | // W W | W(W); // W
    /// W W | /* W W */ | -- W W | <!-- W W --> | W // # | W->W = &W; | W::W<W>(W); | if (W != W) { | W && W || !W
    W[W++] += #; | W => W.W(#) | W === 'W' | <W>W</W> | <W W="W"/> | "W": "W", | `W` ${W} | W <= ## | %W% @W | **W** _W_
"""
ROMAN_NUMERALS = "I II III IV V VI VII VIII IX X XI XII XIV XIX XXIII i ii iii iv vi xi"


class TextGenerator:
    """Generates lines over `alphabet`. Each corpus is a list of words in text order, sampled by `corpus_weights`."""

    def __init__(
        self, alphabet: str, corpora: Sequence[Sequence[str]], corpus_weights: Sequence[float], number_weight: float
    ) -> None:
        self.alphabet = alphabet.replace(" ", "")
        self.corpora, self.corpus_weights = corpora, corpus_weights
        self._unsupported_pattern = re.compile(f"[^ {re.escape(alphabet)}]")
        # Each generator takes the approximate length of the line.
        self._generator_weights: dict[Callable[[Random, int], str], float] = {
            self._generate_prose: 0.66 if corpora else 0,
            self._generate_numbers: number_weight,
            self._generate_source_code: 0.035 if corpora else 0,
            self._generate_identifiers: 0.11,
            self._generate_pseudowords: 0.05,
            self._generate_character: 0.07,
            self._generate_word: 0.04 if corpora else 0,
        }

    def generate_text(self, random: Random) -> str:
        """Return a non-empty line with normalized whitespace."""
        while True:
            (generate,) = random.choices(list(self._generator_weights), list(self._generator_weights.values()))
            text = generate(random, random.randint(18, 34))
            if words := self._unsupported_pattern.sub("", text).split():
                return " ".join(words)

    def _generate_prose(self, random: Random, length: int) -> str:
        (corpus,) = random.choices(self.corpora, self.corpus_weights)
        start = random.randrange(len(corpus))
        words = list(corpus[start : start + 12])
        self._inject_rare_token(words, random)
        text = " ".join(words).replace("``", '"').replace("''", '"')
        text = re.sub(r"--+(?= )", random.choice("-–—"), text)
        if random.random() < 0.6:
            text = _apply_smart_punctuation(text)
        text = _truncate_line(text, length)
        selector = random.random()
        if selector < 0.1:
            return text.upper()
        return string.capwords(text) if selector < 0.2 else text

    def _inject_rare_token(self, words: list[str], random: Random) -> None:
        """Randomly edit `words` in place to oversample numbers, punctuation and symbols, which corpora lack."""
        index = random.randrange(min(len(words), 4))
        selector = random.random()
        if selector < 0.08:
            words[index] = _generate_number(random)
        elif selector < 0.17 and '"' not in "".join(words):
            opening, closing = list(random.choice(QUOTE_PAIRS))
            words[index] = opening + (" " if random.random() < 0.1 else "") + words[index]
            last_index = min(index + random.randrange(3), len(words) - 1)
            words[last_index] += random.choice(("", "", *",.!?")) + closing
        elif selector < 0.24:
            words[index] += random.choice((";", ";", ":", "!", "?", " ;", " —", " –", " -", "*", "™", "®"))
        elif selector < 0.28:
            words[index : index + 2] = [random.choice("——--/").join(words[index : index + 2])]
        elif selector < 0.31:
            words[index] = random.choice(ROMAN_NUMERALS.split()) + random.choice(("", "."))
        elif selector < 0.35:
            words.insert(index, random.choice(self.alphabet) + random.choice(("", "", ".")))
        elif selector < 0.36:
            words.insert(0, "•")
        elif selector < 0.44:
            term = self._fill_template(random.choice(TERM_TEMPLATES.split()), random)
            words[index] = term + random.choice(("", "", "", ",", "."))

    def _generate_word(self, random: Random, length: int) -> str:
        return _generate_number(random) if random.random() < 0.3 else self._generate_prose(random, length).split()[0]

    def _generate_source_code(self, random: Random, length: int) -> str:
        """Return URLs, paths, shell prompts or statements, which are frequent in screenshots."""
        templates = random.choice((TERM_TEMPLATES.split(), re.split(r" \| |\n", STATEMENT_TEMPLATES.strip())))
        return " ".join(self._fill_template(template, random) for template in random.choices(templates, k=3))[:length]

    def _fill_template(self, template: str, random: Random) -> str:
        text = re.sub("W", lambda _: re.sub(r"\W", "", random.choice(self.corpora[0])).lower()[:8], template)
        text = re.sub(r"\^", lambda _: random.choice(string.ascii_uppercase), text)
        return _fill_digits(text, random)

    def _generate_numbers(self, random: Random, length: int) -> str:
        return " ".join(_generate_number(random) for _ in range(random.choice((1, 3, 4, 5, 5))))[:length]

    def _generate_identifiers(self, random: Random, length: int) -> str:
        """Return random strings such as serial numbers, hashes and passwords."""
        alphabet, separator = random.choice(IDENTIFIER_ALPHABETS), random.choice("   -")
        groups = ("".join(random.choices(alphabet, k=random.choice((4, 6, 8, 16, 30)))) for _ in range(6))
        return separator.join(groups)[: length - 5]

    def _generate_pseudowords(self, random: Random, length: int) -> str:
        """Sample each word from a random window of the alphabet, so that rare characters are covered too."""
        words = []
        for _ in range(6):
            start = random.randrange(-20, len(self.alphabet))
            words.append("".join(random.choices(self.alphabet[max(start, 0) : start + 21], k=random.randint(2, 7))))
        return " ".join(words)[: length - 5]

    def _generate_character(self, random: Random, length: int) -> str:
        """Return one character, or a line of source code that has only punctuation."""
        if random.random() < 0.15:
            return random.choice(CODE_PUNCTUATION.split())
        return random.choice(IDENTIFIER_ALPHABETS[0] if random.random() < 0.75 else self.alphabet)


def _generate_number(random: Random) -> str:
    return _fill_digits(random.choice(NUMBER_TEMPLATES.split()), random)


def _fill_digits(template: str, random: Random) -> str:
    return re.sub("#", lambda _: random.choice(string.digits), template)


def _truncate_line(text: str, length: int) -> str:
    """Break at a space near `length`, or else hyphenate at `length`."""
    space_index = text.find(" ", length - 3, length + 5)
    if space_index > 0:
        return text[:space_index]
    return text[:length] + ("-" if text[length - 1 : length].isalpha() else "")


def _apply_smart_punctuation(text: str) -> str:
    """Replace ASCII quotes and double hyphens by typographic quotes and em dashes."""
    text = re.sub(r'"(?=\w)', "“", re.sub(r"(?<!\w)['`](?=\w)", "‘", text))
    return re.sub(r"(?<=\S)--", "—", text).replace('"', "”").replace("'", "’")
