"""What LaTeX and PDF files add to a statement, and advice on the notation that is not read."""

import re
import unicodedata

GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi"
    " pi rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma"
    " Upsilon Phi Psi Omega"
)
GREEK_COMMAND = rf"\\(?:{GREEK.replace(' ', '|')})(?![A-Za-z])"
# Each makes another name of its letter. Its value is the mark that shows it in Unicode, if any.
DECORATIONS = {
    **dict.fromkeys(("mathbf", "mathcal", "mathbb", "boldsymbol", "bm"), ""),
    **dict.fromkeys(("bar", "overline"), "\u0304"),
    **dict.fromkeys(("hat", "widehat"), "\u0302"),
    **dict.fromkeys(("tilde", "widetilde"), "\u0303"),
    "vec": "\u20d7",
    "underline": "\u0332",
}
DECORATION = rf"\\(?:{'|'.join(DECORATIONS)})"
WORDS = r"\\(?:text(?:rm|it|sf|tt|sc|normal)?|math(?:rm|it|sf|tt)|mbox|operatorname)"

_SPACE = (
    r"\\[!,;: ]|\\m?kern *+-?[0-9.]++ *+[a-z]{2}|\\[hm]space\*?\{[^{}\n]*+\}"
    r"|\\(?:left|middle|right|[bB]igg?[lmr]?|displaystyle)(?![A-Za-z])"
)
_NUMBER = r"\\(?:label|tag\*?)\{[^{}\n]*+\}|\\no(?:number|tag)(?![A-Za-z])"
_LAST = r" *+(?:(?:\$\$?|\\[\])\\]) *+)?(?:#|\n|\Z)"
# What only shapes the page. A \quad or an & may also part two statements, so each counts as
# layout only where it cannot.
LAYOUT = (
    rf"{_SPACE}|{_NUMBER}|(?:\\\\|\\q?quad)(?={_LAST})"
    rf"|[.,](?= *+(?:{_NUMBER})|(?= *+[$\\]){_LAST})"
    r"|&(?= *+(?:[⊥⟂⫫]|\\(?:not|perp|indep|mathrel)))"
)
BRACED_PERP = rf"(?:\\math(?:rel|bin|op))?\{{ *+\\perp(?:{_SPACE}| |\\perp)*+\}}"

ONE_A_LINE = "write each statement on a line of its own"
_VALUES = "a statement is about all values of its variables, so name only the variables"
ADVICE = {
    **dict.fromkeys(
        (";", "&", "and", "∧", r"\land", r"\wedge", r"\quad", r"\qquad", "\\\\"), ONE_A_LINE
    ),
    **dict.fromkeys(("=", "∀", r"\forall"), _VALUES),
    **dict.fromkeys(
        ("=>", "⇒", "⟹", r"\Rightarrow", r"\implies", "⊨", r"\models"),
        "write premises after `given`, the conclusion after `query`, and an FD as `A -> B`",
    ),
    **dict.fromkeys(("∖", r"\setminus"), "list the variables that are left"),
    **dict.fromkeys(("…", "...", r"\dots", r"\ldots"), "a range has numbered ends: `X1, …, X9`"),
    "given": "write the condition after `|`",
    "%": "a comment starts with `#`",
    "~": "write `not` to deny a statement, and a space for LaTeX's tie",
    "-": 'put quotes around a name like "dept-name"',
}


def greek(command: str) -> str:
    r"""The letter of a command such as \theta."""
    name = command[1:].removeprefix("var")
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


def printed(name: str) -> str:
    """One spelling of the letters and subscripts that LaTeX and Unicode can both write."""
    if "\\" in name:
        name = re.sub(rf"{WORDS}\{{(\w+)\}}", r"\1", name)
        name = re.sub(rf"({DECORATION}) +(\w)", r"\1{\2}", name)
        name = re.sub(GREEK_COMMAND, lambda m: m[0] if "var" in m[0] else greek(m[0]), name)
    if name.isascii():
        return name
    name = re.sub("[₀-₉]+", r"_\g<0>", name)
    # A PDF file sets ordinary letters in mathematical italics. Bold ones are other names.
    return re.sub("[₀-₉ℎ𝐴-𝑧𝛢-𝜔]", lambda m: unicodedata.normalize("NFKC", m[0]), name)
