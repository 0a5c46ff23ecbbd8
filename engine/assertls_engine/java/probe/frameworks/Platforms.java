package assertls.frameworks;

import assertls.probe.Framework;
import java.lang.reflect.Method;
import java.util.List;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;

/** What the two ways into the JUnit Platform share. */
final class Platforms {
    static final String PARALLEL = "junit.jupiter.execution.parallel.enabled";

    static DiscoverySelector select(List<Class<?>> classes, Method method) throws ReflectiveOperationException {
        if (method == null) {
            return DiscoverySelectors.selectClass(classes.get(0));
        }
        int last = classes.size() - 1;
        if (last == 0 || classes.get(last).getEnclosingClass() == classes.get(last - 1)) {
            return DiscoverySelectors.selectMethod(classes.get(last), method);
        }
        // An inherited @Nested class needs a selector that JUnit has only since 5.6.
        Method nested = DiscoverySelectors.class.getMethod("selectNestedMethod", List.class, Class.class, Method.class);
        return (DiscoverySelector) nested.invoke(null, classes.subList(0, last), classes.get(last), method);
    }

    static void report(TestExecutionResult result, Framework.Listener listener) {
        result.getThrowable().ifPresent(error -> {
            if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                listener.skipped(String.valueOf(error.getMessage()));
            } else {
                listener.failed(error);
            }
        });
    }
}
