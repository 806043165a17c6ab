package dev.lockstep.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManualTest {
    private static final Pattern SNIPPET = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);

    @ParameterizedTest
    @CsvSource({
        "README.md, examples/src/main",
        "docs/library.md, examples/src/main",
        "docs/service.md, examples/src/main",
        "docs/spark.md, spark/src/test"
    })
    void everySnippetIsCodeThatTheBuildRuns(String page, String sources) throws IOException {
        StringBuilder code = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of("..", sources))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".java")).toList()) {
                code.append(squeezed(Files.readString(file)));
            }
        }
        assertThat(SNIPPET.matcher(Files.readString(Path.of("..", page))).results())
                .isNotEmpty()
                .allSatisfy(snippet -> assertThat(code.indexOf(squeezed(snippet.group(1))))
                        .as(snippet.group(1))
                        .isNotNegative());
    }

    private static String squeezed(String text) {
        return text.replaceAll("\\s", "");
    }
}
