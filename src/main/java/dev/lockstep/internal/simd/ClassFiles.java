package dev.lockstep.internal.simd;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The class files that clones are defined from. They are cached, since a redeploy may replace or delete the jar while
 * the JVM runs.
 */
final class ClassFiles {
    static final String CURE =
            "restart after replacing its jar, and use a class loader that shows class files as resources";

    private static final Map<Class<?>, byte[]> KEPT = new ConcurrentHashMap<>();

    private ClassFiles() {}

    static String reason(IOException failure) {
        return "it cannot read its own class files (" + failure + ")";
    }

    static byte[] of(Class<?> type) throws IOException {
        if (!KEPT.containsKey(type)) {
            keep(List.of(type));
        }
        return Objects.requireNonNull(KEPT.get(type));
    }

    /** Reads and caches these class files, and fails unless they belong to the running build. */
    static void keep(List<Class<?>> types) throws IOException {
        try {
            keep(types, true);
        } catch (IOException stale) {
            // The JDK caches open jars by path, so it may hold one that an earlier class loader used.
            keep(types, false);
        }
    }

    private static void keep(List<Class<?>> types, boolean cached) throws IOException {
        Map<Class<?>, byte[]> files = new HashMap<>();
        for (Class<?> type : types) {
            files.put(type, read(type, cached));
        }
        // The compiler copies the build's digest into this class. It is read last, which also catches a jar that was
        // replaced during the reads above.
        if (!new String(read(ClassFiles.class, cached), ISO_8859_1).contains(Variants.BUILD)) {
            throw new IOException("they are now those of another build");
        }
        KEPT.putAll(files);
    }

    private static byte[] read(Class<?> type, boolean cached) throws IOException {
        String name = "/" + type.getName().replace('.', '/') + ".class";
        try (InputStream in = cached ? type.getResourceAsStream(name) : openAfresh(type.getResource(name))) {
            if (in == null) {
                throw new IOException("the class loader does not show " + name);
            }
            return in.readAllBytes();
        }
    }

    private static @Nullable InputStream openAfresh(@Nullable URL url) throws IOException {
        if (url == null) {
            return null;
        }
        URLConnection connection = url.openConnection();
        connection.setUseCaches(false);
        return connection.getInputStream();
    }
}
