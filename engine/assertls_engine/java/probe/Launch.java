package assertls.probe;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One execution of the test: which framework runs it, in which classes, and how it ended. */
final class Launch implements Framework.Listener {
    private final Class<?> owner;
    private final Method method;
    private final List<List<Class<?>>> variants = new ArrayList<>();
    private final ClassLoader loader;
    private final Draft draft;
    private volatile String failure;
    private volatile String skip;
    /** Whether the failure is an assertion's. */
    volatile boolean refuted;

    /** If the test's class or one around it is abstract, each of `subclasses` takes its place in turn. */
    Launch(TestDraft test, List<String> subclasses, ClassLoader loader) throws ClassNotFoundException {
        this.loader = loader;
        draft = test.draft;
        owner = loader.loadClass(test.owner());
        // A factory of arguments may have the test's name.
        method = Stream.of(owner.getDeclaredMethods())
                .filter(each -> each.getName().equals(test.method.name) && !each.isBridge())
                .max((one, other) -> Integer.compare(likeness(one), likeness(other)))
                .orElseThrow(() -> new Refusal("The test's declaration is unfinished; mend that first."));
        List<Class<?>> classes = withOuterClasses(owner);
        int open = -1;
        for (int index = 0; index < classes.size(); index++) {
            open = Modifier.isAbstract(classes.get(index).getModifiers()) ? index : open;
        }
        if (open < 0) {
            variants.add(classes);
            return;
        }
        for (String name : subclasses) {
            Class<?> subclass = loader.loadClass(name);
            if (classes.get(open).isAssignableFrom(subclass)) {
                List<Class<?>> variant = withOuterClasses(subclass);
                variant.addAll(classes.subList(open + 1, classes.size()));
                variants.add(variant);
            }
        }
        if (variants.isEmpty()) {
            throw new Refusal(
                    classes.get(open).getSimpleName() + " is abstract and no test class extends it; add one.");
        }
    }

    /** The name of the class in `frameworks/` that can run the test. */
    String framework() {
        Set<String> marks = new HashSet<>();
        collect(method.getAnnotations(), marks);
        if (marks.contains("org.junit.platform.commons.annotation.Testable")) {
            if (has("org.junit.jupiter.api.Test") && !has("org.junit.jupiter.engine.JupiterTestEngine")) {
                throw new Refusal(
                        "The classpath lacks junit-jupiter-engine; add it, in the version of junit-jupiter-api.");
            }
            return has("org.junit.platform.launcher.Launcher") ? "Platform" : "JupiterWithoutLauncher";
        }
        collect(owner.getAnnotations(), marks);
        if (marks.contains("org.testng.annotations.Test")) {
            return "TestNg";
        }
        boolean old = !marks.contains("org.junit.runner.RunWith")
                && extendsTestCase(variants.get(0).get(0));
        if (!old && !has("org.junit.runner.JUnitCore")) {
            throw new Refusal("No framework on the classpath runs " + method.getName() + "; use JUnit or TestNG.");
        }
        return old ? "JUnit3" : "JUnit4";
    }

    void run(Framework framework) {
        for (List<Class<?>> variant : variants) {
            try {
                framework.run(variant, method, this);
            } catch (Throwable error) {
                failed(error);
            }
        }
    }

    /** Why the test failed or did not run, or else an empty string. */
    String failure(boolean reached) {
        if (failure != null) {
            return failure + (Sandbox.wasInputRead() ? " (it reads standard input, which is empty here)" : "");
        }
        return skip != null && !reached ? "the test was skipped: " + skip : "";
    }

    @Override
    public void failed(Throwable error) {
        if (failure == null) {
            String place = Stream.of(error.getStackTrace())
                    .filter(frame -> draft.source.path.getFileName().toString().equals(frame.getFileName()))
                    .map(frame -> " at line " + draft.lineOf(frame.getLineNumber()))
                    .findFirst()
                    .orElse("");
            refuted = error instanceof AssertionError;
            failure =
                    "the test failed" + place + " with " + Probe.summary(error).replaceAll("\\s+", " ");
        }
    }

    @Override
    public void skipped(String reason) {
        skip = reason;
    }

    private boolean has(String className) {
        return loader.getResource(className.replace('.', '/') + ".class") != null;
    }

    private static int likeness(Method method) {
        return Modifier.isStatic(method.getModifiers()) ? -1 : method.getAnnotations().length;
    }

    private static List<Class<?>> withOuterClasses(Class<?> type) {
        boolean inner = type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers());
        List<Class<?>> classes = inner ? withOuterClasses(type.getEnclosingClass()) : new ArrayList<>();
        classes.add(type);
        return classes;
    }

    private static boolean extendsTestCase(Class<?> type) {
        return type != null
                && (type.getName().equals("junit.framework.TestCase") || extendsTestCase(type.getSuperclass()));
    }

    /** The annotations' names, with those of the annotations on them. */
    private static void collect(Annotation[] annotations, Set<String> names) {
        for (Annotation annotation : annotations) {
            if (names.add(annotation.annotationType().getName())) {
                collect(annotation.annotationType().getAnnotations(), names);
            }
        }
    }
}
