"""An edit followed by an `instant` answer, through the real server, in a large generated project."""

import argparse
import random
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

import psutil

from bench.harness import Row, percentile
from bench.stdio import Json, ServerProcess

_FILES_IN_A_PACKAGE = 50
# Some pauses are long enough for diagnostics to start, which the next answer then competes with.
_PAUSES_SECONDS = (0.05, 0.1, 0.15, 0.32)


@dataclass(frozen=True)
class _Layout:
    build_file: str
    build_text: str
    source_path: str
    source: str
    test_path: str
    head: str
    imports: str
    opening: str
    test: str
    """Its one empty line inside the body is where the user types."""
    tail: str
    indent: str


_LAYOUTS = {
    "java": _Layout(
        "pom.xml",
        "<project><modelVersion>4.0.0</modelVersion></project>\n",
        "src/main/java/p$package/Stock$n.java",
        """\
package p$package;

import java.util.ArrayList;
import java.util.List;

/** Keeps the items of shelf $n. */
public class Stock$n {
    private final List<String> items = new ArrayList<>();
    private p$other_package.Stock$other supplier;
    private int total;

    public int add(String item, int count) {
        items.add(item);
        total += count;
        return total;
    }

    public void clear() {
        items.clear();
        total = 0;
    }

    public int getTotal() { return total; }

    public boolean isEmpty() { return items.isEmpty(); }

    public List<String> getItems() { return items; }

    public p$other_package.Stock$other getSupplier() { return supplier; }
}
""",
        "src/test/java/StockTest.java",
        "import static org.junit.jupiter.api.Assertions.*;\n\nimport org.junit.jupiter.api.Test;\n",
        "import p$package.Stock$n;\n",
        "\nclass StockTest {\n",
        """\
    @Test
    void adds$n() {
        Stock$n stock = new Stock$n();
        stock.clear();
        assertTrue(stock.isEmpty());
        stock.add("item $n", $n);

    }
""",
        "}\n",
        " " * 8,
    ),
    "python": _Layout(
        "pyproject.toml",
        '[project]\nname = "stock"\nversion = "1"\n',
        "src/p$package/stock$n.py",
        '''\
from p$other_package import stock$other


class Stock$n:
    """Keeps the items of shelf $n."""

    def __init__(self) -> None:
        self.items: list[str] = []
        self.total = 0

    def add(self, item: str, count: int) -> int:
        self.items.append(item)
        self.total += count
        return self.total

    def clear(self) -> None:
        self.items.clear()
        self.total = 0

    def is_empty(self) -> bool:
        return not self.items

    @property
    def supplier(self) -> "stock$other.Stock$other":
        return stock$other.Stock$other()
''',
        "tests/test_stock.py",
        "",
        "from p$package.stock$n import Stock$n\n",
        "",
        """\
def test_adds_$n():
    stock = Stock$n()
    stock.clear()
    assert stock.is_empty()
    stock.add("item $n", $n)

    stock.clear()
""",
        "",
        " " * 4,
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", choices=_LAYOUTS, help="by default both")
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--lines", type=int, default=5000, help="of the test file")
    parser.add_argument("--n", type=int, default=200, help="the number of edits")


def run(args: argparse.Namespace) -> Row:
    results = {}
    for language in [args.language] if args.language else _LAYOUTS:
        with tempfile.TemporaryDirectory() as folder:
            test = generate(Path(folder), language, args.files, args.lines)
            results[language] = _measure(Path(folder), test, language, args)
    return results


def generate(root: Path, language: str, files: int, lines: int) -> Path:
    """Writes the project, and returns its test file."""
    layout = _LAYOUTS[language]
    (root / layout.build_file).write_text(layout.build_text)
    for number in range(files - 1):
        _write(root / _text(layout.source_path, number), _text(layout.source, number))
    tested = range(min(files - 1, lines // (layout.test + layout.imports).count("\n") + 1))
    imports, tests = (
        "".join(_text(part, number) for number in tested) for part in (layout.imports, layout.test)
    )
    _write(root / layout.test_path, layout.head + imports + layout.opening + tests + layout.tail)
    return root / layout.test_path


def _measure(root: Path, test: Path, language: str, args: argparse.Namespace) -> Row:
    indexed = threading.Event()

    def on_message(method: str, params: Any) -> None:
        if method == "$/progress" and params["value"]["kind"] == "end":
            indexed.set()

    text, uri = test.read_text(), test.as_uri()
    server = ServerProcess(on_message, ["--model", "none"])
    try:
        capabilities = {"window": {"workDoneProgress": True}}
        server.request(
            "initialize", {"processId": None, "rootUri": root.as_uri(), "capabilities": capabilities}
        )
        server.notify("initialized", {})
        started = time.perf_counter()
        item = {"uri": uri, "languageId": language, "version": 0, "text": text}
        server.notify("textDocument/didOpen", {"textDocument": item})
        indexed.wait(300)
        index_seconds = time.perf_counter() - started
        times, answered, memory = [], 0, 0
        process = psutil.Process(server.process.pid)
        cpu_before = sum(process.cpu_times()[:2])
        for version, (line, typed) in enumerate(_edits(text, _LAYOUTS[language].indent, args), start=1):
            started = time.perf_counter()
            answered += bool(_edit_and_ask(server, uri, version, line, typed))
            times.append((time.perf_counter() - started) * 1000)
            memory = max(memory, process.memory_info().rss)
            time.sleep(_PAUSES_SECONDS[version % len(_PAUSES_SECONDS)])
        cpu_seconds = sum(process.cpu_times()[:2]) - cpu_before
    finally:
        server.stop()
    return {
        "files": args.files,
        "test_lines": text.count("\n"),
        "edits": len(times),
        "answered": answered,
        "median_ms": round(statistics.median(times), 1),
        "p95_ms": round(percentile(times, 0.95), 1),
        "slowest_ms": round(max(times), 1),
        "server_cpu_ms_per_edit": round(1000 * cpu_seconds / len(times), 1),
        "index_seconds": round(index_seconds, 1),
        "peak_rss_mb": round(memory / 10**6),
    }


def _edits(text: str, indent: str, args: argparse.Namespace) -> Iterator[tuple[int, str]]:
    """Each is in another test than the last, so no answer is typed through and none is cached."""
    lines = text.split("\n")
    sites = [number for number, line in enumerate(lines) if not line and "stock.add(" in lines[number - 1]]
    chance = random.Random(args.seed)
    for line in chance.sample(sites, min(args.n, len(sites))):
        yield line, indent + chance.choice(["", "as", "asse", "assert"])


def _edit_and_ask(server: ServerProcess, uri: str, version: int, line: int, typed: str) -> list[Json]:
    """Types at a site and asks, then takes the edit back so that half-typed lines do not pile up."""
    start, end = {"line": line, "character": 0}, {"line": line, "character": len(typed)}
    _change(server, uri, 2 * version - 1, {"start": start, "end": start}, typed)
    result = server.request("textDocument/completion", {"textDocument": {"uri": uri}, "position": end})
    _change(server, uri, 2 * version, {"start": start, "end": end}, "")
    return list(result["items"]) if result else []


def _change(server: ServerProcess, uri: str, version: int, span: Json, text: str) -> None:
    document = {"uri": uri, "version": version}
    server.notify(
        "textDocument/didChange",
        {"textDocument": document, "contentChanges": [{"range": span, "text": text}]},
    )


def _text(template: str, number: int) -> str:
    other = number // 2
    packages = {"package": number // _FILES_IN_A_PACKAGE, "other_package": other // _FILES_IN_A_PACKAGE}
    return Template(template).substitute(packages, n=number, other=other)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
