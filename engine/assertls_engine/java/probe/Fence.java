package assertls.probe;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.Permission;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a mutant from touching anything but the temporary files that its own run makes.
 *
 * <p>Java 24 withdrew the means for this. From there on only the analysis of the sources stands guard.
 */
@SuppressWarnings("removal")
final class Fence extends SecurityManager {
    /** Lets the probe itself end the JVM. */
    static volatile boolean leaving;

    private static volatile Fence standing;

    private final Path temporary = absolute(System.getProperty("java.io.tmpdir"));
    private final Set<Path> own = ConcurrentHashMap.newKeySet();
    private final SecurityManager before = System.getSecurityManager();
    private volatile String breach;

    static void raise() {
        try {
            Fence fence = new Fence();
            System.setSecurityManager(fence);
            standing = fence;
        } catch (UnsupportedOperationException withdrawn) {
            standing = null;
        }
    }

    /** Returns the first thing that the run was kept from doing, or null. */
    static String lower() {
        Fence fence = standing;
        standing = null;
        if (fence == null) {
            return null;
        }
        System.setSecurityManager(fence.before);
        return fence.breach;
    }

    @Override
    public void checkPermission(Permission permission) {}

    @Override
    public void checkPermission(Permission permission, Object context) {}

    @Override
    public void checkWrite(String file) {
        boolean nowhere = file.equals("/dev/null") || file.equalsIgnoreCase("NUL");
        if (!nowhere && !absolute(file).equals(temporary) && !isOwn(absolute(file))) {
            refuse("writes " + file);
        }
    }

    @Override
    public void checkDelete(String file) {
        if (!isOwn(absolute(file))) {
            refuse("deletes " + file);
        }
    }

    @Override
    public void checkExec(String command) {
        refuse("starts " + command);
    }

    @Override
    public void checkConnect(String host, int port) {
        // Without a port, a name is only being looked up.
        if (port != -1) {
            refuse("uses the network");
        }
    }

    @Override
    public void checkExit(int status) {
        if (!leaving) {
            refuse("exits");
        }
    }

    /** Other programs keep files in the temporary folder too, and so may a whole project. */
    private boolean isOwn(Path path) {
        if (!path.startsWith(temporary) || path.equals(temporary)) {
            return false;
        }
        Path top = temporary.resolve(temporary.relativize(path).getName(0));
        if (!Files.exists(top, LinkOption.NOFOLLOW_LINKS)) {
            own.add(top);
        }
        return own.contains(top);
    }

    private void refuse(String deed) {
        breach = breach == null ? deed : breach;
        throw new SecurityException("A run against mutants is stopped when it " + deed);
    }

    private static Path absolute(String file) {
        return Paths.get(file).toAbsolutePath().normalize();
    }
}
