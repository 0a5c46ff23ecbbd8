import pytest

from tests.python_runs.sandbox import Sandbox

SHOP = """
import dataclasses, datetime, os, random, time, uuid
@dataclasses.dataclass
class Order:
    name: str
    key: str = dataclasses.field(default_factory=lambda: uuid.uuid4().hex)
class Clock:
    def __init__(self, label, start=None):
        self.label = label
        self.start = start or time.time()
        self.stopped = None
    def stop(self):
        self.stopped = time.time()
    def named(self, label):
        self.label = label
        return self
    @property
    def year(self):
        return time.gmtime(self.start).tm_year
def age(born, today=None):
    if today is None:
        today = datetime.date.today()
    return today.year - born
def greeting():
    if datetime.datetime.now().hour < 12:
        return "morning"
    return "day"
def expired(deadline):
    return time.time() > deadline
def roll():
    return random.randint(1, 6)
def record(name):
    return {"name": name, "at": time.time()}
def region():
    return os.environ.get("REGION", "eu")
def timed(x):
    started = time.time()
    print(time.time() - started)
    return x * 2
def tags(text):
    return set(text.split())
class Bag:
    def __init__(self):
        self._held = set()
    def __iter__(self):
        return iter(self._held)
    def show(self):
        return ",".join(self)
def each(text):
    for tag in tags(text):
        yield tag
def joined(items):
    return ",".join(items)
def load(path):
    return path.read_text()
"""
FIXTURES = """
import pytest, random
@pytest.fixture
def lucky():
    yield random.random()
@pytest.fixture
def config(tmp_path):
    tmp_path.joinpath("cache").mkdir()
    return tmp_path / "config.ini"
"""
HEAD = """
import datetime, os, pathlib, random, requests, shutil, subprocess, time
from unittest import mock
from shop import *
def save():
    open("out.txt", mode="w").close()
def test_it(lucky, config, tmp_path, monkeypatch):
"""


@pytest.fixture(scope="module")
def scene_of(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("shop"))
    sandbox.write("shop.py", SHOP)
    sandbox.write("conftest.py", FIXTURES)

    def scene_of(code, after=""):
        """The last line of `code` is the target."""
        *before, actual = code.split("\n")
        lines = [*before, f"assert ({actual}) == $0", after]
        return sandbox.scene(HEAD + "".join(f"    {line}\n" for line in lines))

    return scene_of


@pytest.mark.parametrize(
    ("code", "source"),
    [
        ("datetime.date.today().year", "clock"),
        ("now = datetime.datetime.now()\nlater = now + datetime.timedelta(9)\nf'{later:%A}'", "clock"),
        ("time.strftime('%Y')", "clock"),
        ("age(1990)", "clock"),
        ("greeting()", "clock"),
        ("record('a')", "clock"),
        ("record('a')['at'] // 10**8", "clock"),
        ("clock = Clock('a')\nclock.year", "clock"),
        ("clock = Clock('a')\nclock.stop()\nclock.stopped", "clock"),
        ("Clock('a').named('b').named('c').year", "clock"),
        ("roll()", "random"),
        ("lucky < 0.99", "random"),
        ("order = Order('a')\norder.key[0]", "random"),
        ("items = [1, 2]\nrandom.shuffle(items)\nitems", "random"),
        ("items = []\nitems.append(roll())\nitems", "random"),
        ("random.Random().random()", "random"),
        ("region()", "environment"),
        ("os.environ['USER'].upper()", "environment"),
        ("pathlib.Path.home().name", "environment"),
        ("hash('a') % 2", "hash"),
        ("list(tags('a b'))", "set"),
        ("joined({'a', 'b'})", "set"),
        ("[*tags('a b')]", "set"),
        ("list({'a': 1}.keys() & 'ab')", "set"),
        ("list({tag: 1 for tag in tags('a b')})", "set"),
        ("text = ''\nfor tag in tags('a b'):\n    text += tag\ntext", "set"),
        ("list(each('a b'))", "set"),
        ("bag = Bag()\nlist(bag)", "set"),
        ("bag = Bag()\nbag.show()", "set"),
        ("[tag.upper() for tag in tags('a b')]", "set"),
        ("found = []\nfor tag in tags('a b'):\n    found.append(tag)\nfound", "set"),
        ("tmp_path.name", "temporary"),
        ("len(str(config))", "temporary"),
    ],
)
def test_traces_an_unstable_value(scene_of, code, source):
    scene, target = scene_of(code)
    assert source in (scene.instability(target) or "")


@pytest.mark.parametrize(
    "code",
    [
        "age(1990, datetime.date(2000, 1, 1))",
        "expired(0)",
        "timed(2)",
        "record('a')['name']",
        "Clock('a').label",
        "clock = Clock('a', start=5)\nclock.year",
        "clock = Clock('a')\nclock.stopped",
        "Order('a').name",
        "Order('a', key='b').key",
        "len(Order('a').key)",
        "type(roll())",
        "random.seed(1)\nroll()",
        "random.Random(1).random()",
        "monkeypatch.setenv('REGION', 'us')\nregion()",
        "monkeypatch.setattr(time, 'time', lambda: 5)\nrecord('a')",
        "requests.post('/', json={'at': time.time()}).status_code",
        "tags('a b')",
        "{*tags('a b')}",
        "sorted(Bag())",
        "size = 0\nfor tag in tags('a b'):\n    size += len(tag)\nsize",
        "sorted(list(tags('a b')))",
        "found = list(tags('a b'))\nfound.sort()\nfound",
        "config.name",
        "config.read_text()",
        "load(config)",
        "os.path.exists(os.path.join(tmp_path, 'a'))",
        "str(config.relative_to(tmp_path))",
    ],
)
def test_leaves_a_stable_value_alone(scene_of, code):
    scene, target = scene_of(code)
    assert scene.instability(target) is None


@pytest.mark.parametrize(
    ("before", "after", "hazard"),
    [
        ("config.write_text('a')", "", "it writes files"),
        ("save()", "", "it writes files"),
        ("pass", "shutil.rmtree('out')", "it writes files"),
        ("requests.get(url)", "", "it uses the network"),
        ("subprocess.run(['ls'])", "", "it starts processes"),
        ("from testcontainers.redis import RedisContainer\nRedisContainer()", "", "it starts containers"),
        ("x = ", "", "line 8 is unfinished"),
        ("assert roll() == <exp>\n<AssertPlaceholder>", "x = ", None),
        ("open('a').read().replace('a', 'w')\nconfig.open('rb')", "", None),
    ],
)
def test_hazards(scene_of, before, after, hazard):
    scene, _ = scene_of(f"{before}\nlucky", after)
    assert scene.hazard() == hazard
