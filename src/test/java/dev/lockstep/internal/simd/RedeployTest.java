package dev.lockstep.internal.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.internal.engine.WarmUp;
import dev.lockstep.kernel.Backend;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A second copy of the library, from a jar that changes on disk or a class loader that hides it. */
@Tag("once")
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "an open jar cannot be replaced")
class RedeployTest {
    private static List<String> files;
    private static byte[] thisBuild, otherBuild;

    private final List<String> notices = new ArrayList<>();
    private Object logger;
    private Path jar;

    enum Change {
        RENAMED_OVER,
        OVERWRITTEN,
        DELETED;

        void apply(Path jar) throws IOException {
            switch (this) {
                case RENAMED_OVER -> replace(jar, otherBuild);
                case OVERWRITTEN -> Files.write(jar, otherBuild);
                case DELETED -> Files.delete(jar);
            }
        }
    }

    /** Runs in the second copy. */
    public static final class Probe implements Function<String, Object> {
        @Override
        public Object apply(String question) {
            return switch (question) {
                case "back end" ->
                    Backend.current().name() + ": " + Backend.current().reason();
                case "driver" -> driver().getClass().isHidden();
                default ->
                    Stream.of(
                                    DoubleDenseRow.of(32),
                                    FloatDenseRow.of(32),
                                    MixedStep.of(32, 0, 0, LossKind.HINGE),
                                    DoubleStep.of(32, 0, 0, LossKind.HINGE))
                            .allMatch(sweeps -> sweeps.getClass().isHidden());
            };
        }

        /** What a warm-up would call through. A whole one takes seconds. */
        private static Object driver() {
            try {
                Class<?> type = Class.forName(WarmUp.class.getName() + "Driver");
                Constructor<?> constructor = type.getDeclaredConstructor();
                constructor.setAccessible(true);
                return Clones.coldCopy(MethodHandles.privateLookupIn(type, MethodHandles.lookup()), (Consumer<?>)
                        constructor.newInstance());
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("cannot make a driver", e);
            }
        }
    }

    @BeforeAll
    static void pack() throws Exception {
        assumeTrue(Backend.current().isVector(), "only the vector back end has clones");
        Path classes = Path.of(location(Backend.class).toURI());
        try (Stream<Path> all = Files.walk(classes.resolve("dev"))) {
            files = all.filter(Files::isRegularFile)
                    .map(file -> classes.relativize(file).toString())
                    .toList();
        }
        ByteArrayOutputStream real = new ByteArrayOutputStream(), other = new ByteArrayOutputStream();
        try (ZipOutputStream realZip = new ZipOutputStream(real);
                ZipOutputStream otherZip = new ZipOutputStream(other)) {
            realZip.setLevel(Deflater.NO_COMPRESSION);
            for (String file : files) {
                realZip.putNextEntry(new ZipEntry(file));
                Files.copy(classes.resolve(file), realZip);
                // Whoever defines a class from this fails at once.
                otherZip.putNextEntry(new ZipEntry(file));
                otherZip.write(new byte[16]);
            }
        }
        thisBuild = real.toByteArray();
        otherBuild = other.toByteArray();
    }

    @BeforeEach
    void deploy(@TempDir Path folder) throws Exception {
        jar = Files.write(folder.resolve("lockstep.jar"), thisBuild);
        logger = logging("Logger").getMethod("getLogger", String.class).invoke(null, "dev.lockstep");
        Method message = logging("LogRecord").getMethod("getMessage");
        setFilter(Proxy.newProxyInstance(
                null,
                new Class<?>[] {logging("Filter")},
                (filter, method, records) -> !notices.add((String) message.invoke(records[0]))));
    }

    @AfterEach
    void restore() throws ReflectiveOperationException {
        setFilter(null);
        URLConnection.setDefaultUseCaches("jar", true);
    }

    private void setFilter(Object filter) throws ReflectiveOperationException {
        logging("Logger").getMethod("setFilter", logging("Filter")).invoke(logger, filter);
    }

    /** The tests are compiled into the library's module, which does not read {@code java.logging}. */
    private static Class<?> logging(String name) throws ClassNotFoundException {
        return Class.forName("java.util.logging." + name);
    }

    @ParameterizedTest
    @EnumSource
    void clonesOutliveTheJar(Change change) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(path(), null)) {
            Function<String, Object> probe = probe(loader);
            assertThat(probe.apply("back end")).asString().startsWith("vector");
            if (change == Change.OVERWRITTEN) {
                // The JVM itself can load no more classes from such a jar, so a first warm-up could not start.
                assertThat(probe.apply("driver")).isEqualTo(true);
                for (String file : files) {
                    loader.loadClass(file.replace(".class", "").replace('/', '.'));
                }
            }
            change.apply(jar);
            assertThat(probe.apply("clones")).isEqualTo(true);
            assertThat(probe.apply("driver")).isEqualTo(true);
            assertThat(notices).isEmpty();
        }
    }

    /** Servlet containers turn that cache off, and then no open copy of the old jar is left to read. */
    @Test
    void clonesOutliveTheJarWithoutTheCacheOfUrls() throws Exception {
        URLConnection.setDefaultUseCaches("jar", false);
        try (URLClassLoader loader = new URLClassLoader(path(), null)) {
            Function<String, Object> probe = probe(loader);
            assertThat(probe.apply("back end")).asString().startsWith("vector");
            Change.RENAMED_OVER.apply(jar);
            assertThat(probe.apply("clones")).isEqualTo(true);
            assertThat(notices).isEmpty();
            assertThat(List.of(probe.apply("driver"), probe.apply("driver"))).containsOnly(false);
            assertThat(notices).singleElement().asString().contains("warmUp", "another build");
        }
    }

    @Test
    void aNewLoaderIgnoresTheJarThatAnOldOneHasOpen() throws Exception {
        replace(jar, otherBuild);
        try (URLClassLoader old = new URLClassLoader(path(), null);
                InputStream cached = old.getResourceAsStream(files.get(0));
                URLClassLoader loader = new URLClassLoader(path(), null)) {
            assertThat(cached).isNotEmpty();
            replace(jar, thisBuild);
            assertThat(probe(loader).apply("clones")).isEqualTo(true);
            assertThat(notices).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RENAMED_OVER", "DELETED"})
    void aJarThatWentBeforeTheFirstUseIsReported(Change change) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(path(), null)) {
            Function<String, Object> probe = probe(loader);
            change.apply(jar);
            assertScalarWithOneNotice(probe);
        }
    }

    @Test
    void aLoaderThatHidesClassFilesIsReported() throws Exception {
        try (URLClassLoader loader = hiding()) {
            assertScalarWithOneNotice(probe(loader));
        }
    }

    @Test
    void aForcedBackendFailsWithoutClassFiles() throws Exception {
        System.setProperty("lockstep.backend", "vector");
        try (URLClassLoader loader = hiding()) {
            Function<String, Object> probe = probe(loader);
            assertThatIllegalStateException()
                    .isThrownBy(() -> probe.apply("back end"))
                    .withMessageContaining("class files");
        } finally {
            System.clearProperty("lockstep.backend");
        }
    }

    private void assertScalarWithOneNotice(Function<String, Object> probe) {
        assertThat(probe.apply("back end")).asString().startsWith("scalar").contains("class files");
        assertThat(probe.apply("clones")).isEqualTo(false);
        assertThat(probe.apply("driver")).isEqualTo(false);
        assertThat(notices).singleElement().asString().contains("class files");
    }

    private URLClassLoader hiding() throws IOException {
        return new URLClassLoader(path(), null) {
            @Override
            public URL getResource(String name) {
                return null;
            }
        };
    }

    private URL[] path() throws IOException {
        return new URL[] {jar.toUri().toURL(), location(Probe.class)};
    }

    private static URL location(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    @SuppressWarnings("unchecked")
    private static Function<String, Object> probe(ClassLoader loader) throws ReflectiveOperationException {
        return (Function<String, Object>)
                loader.loadClass(Probe.class.getName()).getConstructor().newInstance();
    }

    private static void replace(Path jar, byte[] contents) throws IOException {
        Files.move(Files.write(jar.resolveSibling("new"), contents), jar, StandardCopyOption.ATOMIC_MOVE);
    }
}
