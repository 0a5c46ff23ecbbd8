package assertls.probe;

import java.lang.reflect.Method;
import java.util.List;

/** Runs one test method. The classes in `frameworks/` are compiled against the project's own jars. */
public interface Framework {
    /** Hears what went wrong. */
    interface Listener {
        void failed(Throwable error);

        void skipped(String reason);
    }

    /**
     * `classes` are those to instantiate, outermost first. The last one has or inherits `method`.
     * If that is null, all tests of the one class run.
     */
    void run(List<Class<?>> classes, Method method, Listener listener) throws Exception;
}
