import pytest

from tests.java_runs.sandbox import in_class, in_test, pom

_ORDER = """
    import java.time.*;
    import java.util.*;
    public class Order {
        private static final Random DICE = new Random();
        private final String name;
        private final LocalDate day;
        private final Set<String> tags = new HashSet<>();
        private Instant paid;
        public Order(String name) { this(name, Clock.systemUTC()); }
        public Order(String name, Clock clock) { this.name = name; day = LocalDate.now(clock); }
        public String name() { return name; }
        public int year() { return day.getYear(); }
        public void pay() { paid = Instant.now(); }
        public Instant paid() { return paid; }
        public Set<String> tags() { return Collections.unmodifiableSet(tags); }
        public String label() {
            StringBuilder text = new StringBuilder();
            for (String tag : tags) text.append('#').append(tag);
            return text.toString();
        }
        public int letters() {
            int count = 0;
            for (String tag : tags) count += tag.length();
            return count;
        }
        public String luck() {
            if (DICE.nextBoolean()) return "good";
            return "bad";
        }
        public static int first(int one, int other) { return one; }
        public static String salted(String salt) { return hashed(salt); }
        static String hashed(String salt) { return salt == null ? "" + Math.random() : salt; }
        public static int loop(int n) { return n == 0 ? 0 : loop(n - 1); }
        public record Stamp(String by, long at) {}
    }
"""
_MEMBERS = """
    @org.junit.jupiter.api.io.TempDir java.nio.file.Path folder;
    Order made;
    String home;
    @BeforeEach void prepare() { made = new Order("a"); home = System.getenv("HOME"); }
"""
_FIXED = 'Order order = new Order("a", java.time.Clock.fixed(null, null));'


@pytest.mark.parametrize(
    ("setup", "actual", "reason"),
    [
        ("", "java.time.Year.now().getValue()", "clock"),
        ("long now = System.currentTimeMillis(); long days = now / 86_400_000;", "days", "clock"),
        ("", "made.year()", "clock"),
        ("", "made.name()", None),
        ("", "made.paid()", None),
        ("made.pay();", "made.paid().getEpochSecond() / 1000", "clock"),
        ("var stamp = new Order.Stamp(null, System.nanoTime());", "stamp.at()", "clock"),
        ("var stamp = new Order.Stamp(null, System.nanoTime());", "stamp.by()", None),
        ("Calendar day = Calendar.getInstance(); day.set(2020, 1, 1);", "day.get(Calendar.YEAR)", None),
        ("mockStatic(UUID.class);", "UUID.randomUUID()", None),
        ("", "Order.salted(null)", "random"),
        ("", 'Order.salted("a")', None),
        ("Calendar day; day = Calendar.getInstance(); day.clear();", "day.get(1)", None),
        ("Calendar day = Calendar.getInstance(); day.setTime(new Date());", "day.get(1)", "clock"),
        ("", "made.luck()", "random"),
        ("int die = new Random().nextInt(6);", "Order.first(die, 1)", "random"),
        ("int die = new Random().nextInt(6);", "Order.first(1, die)", None),
        ("int die = new Random(42).nextInt(6);", "die", None),
        ('Order order = new Order("n" + Math.random());', "order.name()", "random"),
        ("var ids = new ArrayList<UUID>(); ids.add(UUID.randomUUID());", "ids.get(0)", "random"),
        ("var ids = new ArrayList<UUID>(); ids.add(UUID.randomUUID());", "ids.size()", None),
        ("var list = Arrays.asList(1, 2); Collections.shuffle(list);", "list.get(0)", "random"),
        ("", "home.length()", "environment"),
        ("", 'System.getProperty("user.name")', "environment"),
        ('System.setProperty("mode", "x");', 'System.getProperty("mode")', None),
        ("", "Locale.getDefault().getCountry()", "settings"),
        ("", '"a".toUpperCase(Locale.getDefault())', None),
        ("", 'folder.resolve("a").toString().length()', "temporary"),
        ("", 'java.nio.file.Files.readString(folder.resolve("a"))', None),
        ("", "made.hashCode()", "identity"),
        ("", "made.tags()", None),
        ("", "made.tags().toString()", "order"),
        ("", 'String.join(",", made.tags())', "order"),
        ("", '"tags: " + Set.of(1, 2)', "order"),
        ("", "new ArrayList<>(made.tags())", "order"),
        ("", "made.tags().stream().sorted().toList()", None),
        ("var list = new ArrayList<>(made.tags()); Collections.sort(list);", "list", None),
        ("", "new TreeSet<>(made.tags()).toString()", None),
        ("", "made.label()", "order"),
        ("", "made.letters()", None),
        ("", "Order.loop(3)", None),
    ],
)
def test_instability(sandbox, setup, actual, reason):
    sandbox.write("pom.xml", pom())
    sandbox.main("Order", _ORDER)
    scene, target = sandbox.scene(in_test(f"{setup}\nassertEquals(<exp>, {actual});", _MEMBERS))
    found = scene.instability(target)
    assert found is None if reason is None else reason in found


_DESK = """
    import java.time.*;
    import java.util.*;
    public class Desk {
        private final List<Term> terms = new ArrayList<>();
        public record Term(String by, LocalDate end) {}
        public record Plain(String by) {}
        @lombok.Data @lombok.Builder public static class Loan { String title; LocalDate due; }
        public interface Dice { boolean even(); }
        static class Daily implements Dice { public boolean even() { return Year.now().isLeap(); } }
        public static Dice dice() { return new Daily(); }
        public static Term term() { return new Term("a", LocalDate.now().plusDays(9)); }
        public static Plain plain() { return new Plain(term().by()); }
        public void book() { terms.add(term()); }
        public Term first() { return terms.get(0); }
        public static Loan lend() { return Loan.builder().title("a").due(LocalDate.now()).build(); }
        public static Loan renew(Loan loan) { loan.setDue(LocalDate.now()); return loan; }
        public static Optional<Slip> slip() {
            return Optional.of(new Slip.Builder().page(1).year(Year.now().getValue()).build());
        }
    }
"""
_SLIP = """
    public class Slip {
        private final int page, year;
        private Slip(Builder from) { page = from.page; year = from.year; }
        public int page() { return page; }
        public int year() { return year; }
        public static class Builder {
            private int page, year;
            public Builder page(int value) { page = value; return this; }
            public Builder year(int value) { year = value; return this; }
            public Slip build() { return new Slip(this); }
        }
    }
"""


@pytest.mark.parametrize(
    ("setup", "actual", "stable"),
    [
        ("", "Desk.lend().getDue()", False),
        ("var loan = Desk.lend();", "loan.getDue().getYear()", False),
        ("var loan = Desk.lend();", "loan.getTitle()", True),
        ("var loan = Desk.renew(Desk.Loan.builder().build());", "loan.getDue()", False),
        ("", "Desk.slip().get().year()", False),
        ("", "Desk.slip().get().page()", True),
        ("", "Desk.term()", False),
        ("var terms = List.of(Desk.term());", "terms", False),
        ("", "Desk.term().by()", True),
        ("", "Desk.plain()", True),
        ("var desk = new Desk(); desk.book();", "desk.first().end()", False),
        ("", "Desk.dice().even()", False),
    ],
)
def test_the_clock_is_traced_into_objects_made_elsewhere(sandbox, setup, actual, stable):
    sandbox.write("pom.xml", pom())
    sandbox.main("Desk", _DESK)
    sandbox.main("Slip", _SLIP)
    scene, target = sandbox.scene(in_test(f"{setup}\nassertEquals(<exp>, {actual});"))
    assert scene.instability(target) == (None if stable else "it comes from the clock")


def test_an_injected_clock_is_stable(sandbox):
    sandbox.write("pom.xml", pom())
    sandbox.main("Order", _ORDER)
    scene, target = sandbox.scene(in_test(f"{_FIXED}\nassertEquals(<exp>, order.year());"))
    assert scene.instability(target) is None


def test_code_below_the_site_counts_only_in_a_loop(sandbox):
    site = "assertEquals(<exp>, x);\nx = Math.random();"
    scene, target = sandbox.scene(in_test(f"double x = 0;\n{site}"))
    assert scene.instability(target) is None
    scene, target = sandbox.scene(in_test(f"double x = 0;\nwhile (x < 1) {{\n{site}\n}}"))
    assert "random" in scene.instability(target)


@pytest.mark.parametrize(
    ("above", "members", "reason"),
    [
        ("int x = 1;", "", None),
        ('String s = "new ProcessBuilder()"; // Files.delete(x)', "", None),
        ("", '@Test void other() { new java.io.File("a").delete(); }', None),
        ('Files.writeString(Path.of("a"), "b");', "", "it writes files"),
        ("clean();", 'void clean() { new java.io.File("a").delete(); }', "it writes files"),
        ("", '@AfterEach void clean() { new java.io.File("a").delete(); }', "it writes files"),
        ("", '@BeforeEach void start() { new ProcessBuilder("a").start(); }', "it starts processes"),
        ("var client = HttpClient.newHttpClient();", "", "it uses the network"),
        ("", "static Object db = new PostgreSQLContainer<>();", "it starts containers"),
        ("int x = compute(1, ", "", "line 12 is unfinished"),
        ("int x = ;", "", "line 12 is unfinished"),
    ],
)
def test_hazard(sandbox, above, members, reason):
    scene, _ = sandbox.scene(in_test(f"{above}\nint y = 0;\nassertEquals(<exp>, y);", members))
    assert scene.hazard() == reason


def test_a_class_annotation_is_a_hazard(sandbox):
    text = in_class("@Test void works() {\n    assertEquals(<exp>, 1);\n}")
    scene, _ = sandbox.scene(text.replace("class", "@Testcontainers class"))
    assert scene.hazard() == "it starts containers"
