"""Six third-party programs, each doing its usual job: programs.py NAME.

Each needs Debian's python3-NAME. Inputs are made here, or are the package's own source, so that
they are the same under every interpreter.
"""
import inspect
import random
import sys

chance = random.Random(1)
WORDS = "list tuple grows shrinks buffer slot cap free pool arena page block item head".split()


def sentence(length):
    return " ".join(chance.choices(WORDS, k=length))


def records(count):
    return [{"id": i, "name": sentence(2), "tags": chance.sample(WORDS, i % 6),
             "size": {"rows": chance.randrange(1000), "note": sentence(5)}} for i in range(count)]


def docutils():
    """reStructuredText to HTML."""
    from docutils.core import publish_string
    sections = [f"Part {i}\n==========\n\n{sentence(40)} *{sentence(2)}* ``{sentence(1)}``.\n\n"
                + "".join(f"- {sentence(8)}\n" for _ in range(5))
                + f"\n::\n\n    {sentence(6)}\n" for i in range(100)]
    publish_string("\n".join(sections), writer_name="html")


def jinja2():
    """Compiles templates, and renders them."""
    from jinja2 import Environment
    rows = records(200)
    for i in range(40):
        Environment(autoescape=True).from_string(
            f"<h1>{i}</h1>" "{% for row in rows|sort(attribute='name') %}<p>{{ loop.index }} "
            "{{ row.name|title }} {% if row.tags %}{{ row.tags|join(', ') }}{% endif %}"
            "{% for key, value in row.size.items() %}{{ key }}={{ value }}{% endfor %}{% endfor %}"
        ).render(rows=rows)


def networkx():
    """Paths, centrality and cliques of a random graph."""
    import networkx
    graph = networkx.barabasi_albert_graph(1500, 4, seed=1)
    networkx.betweenness_centrality(graph, k=15, seed=1)
    networkx.minimum_spanning_tree(graph)
    sorted(networkx.find_cliques(graph))
    [networkx.single_source_shortest_path(graph, node) for node in range(15)]


def pygments():
    """Highlights its own lexer for Python."""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import python
    highlight(inspect.getsource(python) * 2, python.PythonLexer(), HtmlFormatter(linenos=True))


def sympy():
    """Expands, factors and differentiates."""
    from sympy import diff, expand, factor, sin, symbols
    x, y, z = symbols("x y z")
    factor(expand((x + y + z) ** 4 * (x - y)))
    diff(sin(x * y) / (x + z), x, 2)


def yaml():
    """Dumps records and loads them again, in pure Python."""
    import yaml
    yaml.safe_load(yaml.safe_dump(records(400)))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
