package dev.lockstep;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.kernel.Backend;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class ReachabilityTest {
    /** How a class file names a type. A name for {@code Class.forName} has dots. */
    private static final Pattern TYPE = Pattern.compile("dev/lockstep/[\\w/]+");

    /** The contents of the class files of each top-level class. */
    private final Map<String, String> unreached = new HashMap<>();

    /** A shader drops a class that only a string names. */
    @Test
    void everyClassIsReachedByTypeFromTheApi() throws Exception {
        Path root = Path.of(Backend.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        try (Stream<Path> files = Files.walk(root.resolve("dev"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String name =
                        root.relativize(file).toString().replace('\\', '/').replaceAll("[$.].*", "");
                unreached.merge(name, Files.readString(file, ISO_8859_1), String::concat);
            }
        }
        assertThat(unreached).containsKey("dev/lockstep/internal/simd/DoubleDenseSimdNoFma");
        List.copyOf(unreached.keySet()).stream()
                .filter(name -> !name.contains("/internal/"))
                .forEach(this::reach);
        // The compiler drops this annotation, and only what the build derives from a sweep's source ever runs.
        assertThat(unreached.keySet()).allMatch(name -> name.matches(".*/(package-info|Wide|\\w+Simd)"));
    }

    private void reach(String name) {
        String contents = unreached.remove(name);
        if (contents != null) {
            TYPE.matcher(contents).results().forEach(type -> reach(type.group()));
        }
    }
}
