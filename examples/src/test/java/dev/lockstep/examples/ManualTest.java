package dev.lockstep.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManualTest {
    private static final Pattern SNIPPET = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\(([^)#]*)(?:#([^)]*))?\\)");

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

    @Test
    void everyLinkHasItsTarget() throws IOException {
        List<Path> pages;
        try (Stream<Path> top = Files.list(Path.of(".."));
                Stream<Path> docs = Files.list(Path.of("../docs"))) {
            pages = Stream.concat(top, docs)
                    .filter(path -> path.toString().endsWith(".md"))
                    .toList();
        }
        assertThat(pages).isNotEmpty();
        for (Path page : pages) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link of %s", page).exists();
                if (link.group(2) != null) {
                    assertThat(anchors(target)).as("%s, from %s", target, page).contains(link.group(2));
                }
            }
        }
    }

    private static Stream<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line ->
                        line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-').toLowerCase(Locale.ROOT));
    }

    private static String squeezed(String text) {
        return text.replaceAll("\\s", "");
    }
}
