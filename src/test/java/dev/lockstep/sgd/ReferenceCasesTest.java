package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Answers computed at 60 digits, held on every storage, precision and way of calling. */
class ReferenceCasesTest {
    static Stream<Arguments> cases() throws IOException {
        try (InputStream in = ReferenceCasesTest.class.getResourceAsStream("/steps.json")) {
            Map<String, Object> file = JSON.std.mapFrom(in);
            List<?> cases = (List<?>) file.get("cases");
            assertThat(cases).hasSize(72);
            return cases.stream()
                    .map(one -> Arguments.of(
                            Named.of("case " + cases.indexOf(one), one), Named.of("data", file.get("data"))));
        }
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matches(Map<?, ?> expected, Map<?, ?> data) {
        Recipe recipe = recipe(expected);
        Table table = new Table(
                ((List<?>) data.get("x"))
                        .stream().map(ReferenceCasesTest::numbers).toArray(double[][]::new),
                numbers(data.get(recipe.libraryLoss().isClassification() ? "classes" : "targets")),
                numbers(data.get("weights")));
        table = (Boolean) expected.get("weighted") ? table : table.unweighted();
        int passes = (int) number(expected, "passes");
        for (int form = 0; form < 8; form++) {
            Precision precision = form % 2 == 0 ? Precision.DOUBLE : Precision.FLOAT;
            Rows rows = table.rows((form & 2) != 0, precision);
            Sgd sgd = recipe.builder(table.features, precision)
                    .richardson((int) number(expected, "richardson"))
                    .build();
            Row row = new Row();
            for (int pass = 0; pass < passes; pass++) {
                if (form < 4) {
                    sgd.train(rows);
                } else {
                    for (int i = 0; i < rows.size(); i++) {
                        sgd.step(Table.view(rows, i, row));
                    }
                }
            }
            double tolerance =
                    precision == Precision.DOUBLE ? (passes == 1 ? 1e-12 : 1e-10) : (passes == 1 ? 1e-5 : 1e-4);
            double[] last = new double[table.features];
            double intercept = sgd.copyIterateInto(last);
            assertThat(Table.flat(last, intercept))
                    .as("last, form %d", form)
                    .containsExactly(flat(expected, "last"), within(tolerance));
            assertThat(Table.flat(sgd.model()))
                    .as("estimate, form %d", form)
                    .containsExactly(flat(expected, "estimate"), within(tolerance));
        }
    }

    private static Recipe recipe(Map<?, ?> options) {
        Recipe recipe = new Recipe();
        recipe.loss = (String) options.get("loss");
        recipe.huberDelta = number(options, "huberDelta");
        recipe.step = number(options, "step");
        recipe.decay = number(options, "decay");
        recipe.decayScale = number(options, "decayScale");
        recipe.l2 = number(options, "l2");
        recipe.intercept = (Boolean) options.get("intercept");
        recipe.average = (String) options.get("average");
        recipe.forget = number(options, "forget");
        recipe.averageFrom = (long) number(options, "averageFrom");
        return recipe;
    }

    private static double[] flat(Map<?, ?> expected, String name) {
        return Table.flat(numbers(expected.get(name)), number(expected, name + "Intercept"));
    }

    private static double number(Map<?, ?> map, String key) {
        return map.get(key) instanceof Number number ? number.doubleValue() : Double.NaN;
    }

    private static double[] numbers(Object list) {
        return ((List<?>) list)
                .stream().mapToDouble(n -> ((Number) n).doubleValue()).toArray();
    }
}
