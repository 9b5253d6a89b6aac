"""Ten programs of ordinary standard-library work: python3 stdlib_work.py NAME [FILES]

Each works through the source of FILES of the library's own modules (12 by default).
"""

import ast
import difflib
import email.message
import email.policy
import heapq
import io
import json
import pickle
import pprint
import re
import sys
import sysconfig
import tokenize
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from xml.dom import minidom


def parse_and_print(source: str) -> object:
    return ast.dump(ast.parse(ast.unparse(ast.parse(source))))


def tokenize_and_back(source: str) -> object:
    return tokenize.untokenize(list(tokenize.generate_tokens(io.StringIO(source).readline)))


def compare(source: str) -> object:
    edited = source.replace("self", "this").replace("return", "yield")
    return list(difflib.ndiff(source.splitlines(), edited.splitlines()))


def compile_patterns(source: str) -> object:
    lines = [re.findall(r"\w+", line) for line in source.splitlines()]
    return [re.compile(rf"^(?:{'|'.join(words)})+\s*([a-f\d]{{2,}})?$") for words in lines]


def numbered_words(source: str) -> list[tuple[int, list[tuple[int, str]]]]:
    return list(enumerate(list(enumerate(line.split())) for line in source.splitlines()))


def pickle_and_back(source: str) -> object:
    """With the pure-Python classes, which the module keeps beside the C ones."""
    stream = io.BytesIO()
    pickle._Pickler(stream).dump(numbered_words(source) * 2)
    return pickle._Unpickler(io.BytesIO(stream.getvalue())).load()


def pretty_print(source: str) -> object:
    return pprint.pformat(numbered_words(source), width=40)


def json_and_back(source: str) -> object:
    return json.loads(json.dumps({"lines": numbered_words(source)}, indent=1))


def xml_and_back(source: str) -> object:
    document = minidom.parseString("<source/>")
    for number, line in enumerate(source.splitlines()):
        element = document.createElement("line")
        element.setAttribute("number", str(number))
        element.appendChild(document.createTextNode(line))
        document.childNodes[0].appendChild(element)
    return minidom.parseString(document.toprettyxml()).getElementsByTagName("line")


def mail_and_back(source: str) -> object:
    message = email.message.EmailMessage()
    for name, arguments in re.findall(r"def (\w+)\((.*)\)", source):
        message.add_attachment(arguments, filename=f"{name}.txt")
    parsed = email.message_from_string(message.as_string(), policy=email.policy.default)
    return [part.get_filename() for part in parsed.walk()]


def commonest_phrases(source: str) -> object:
    counts: Counter[tuple[str, ...]] = Counter()
    for words in map(str.split, source.splitlines()):
        counts.update(tuple(words[i:i + n]) for n in range(1, 5) for i in range(len(words) - n + 1))
    return heapq.nlargest(100, ((count, phrase) for phrase, count in counts.items()))


PROGRAMS: dict[str, Callable[[str], object]] = {
    "ast": parse_and_print, "tokenize": tokenize_and_back, "difflib": compare,
    "re": compile_patterns, "pickle": pickle_and_back, "pprint": pretty_print,
    "json": json_and_back, "xml": xml_and_back, "email": mail_and_back,
    "phrases": commonest_phrases,
}

if __name__ == "__main__":
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    chosen = modules[:int(sys.argv[2]) if len(sys.argv) > 2 else 12]
    results = [PROGRAMS[sys.argv[1]](path.read_text(encoding="utf-8")) for path in chosen]
