package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Recipe;
import dev.lockstep.ReferenceCase;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Answers computed at 60 digits, held on every storage, precision and way of calling. */
class ReferenceCasesTest {
    /** The rows of the first file are exact in float, and those of the second are not. */
    static Stream<ReferenceCase> cases() throws IOException {
        return Stream.of(
                        ReferenceCase.of("steps.json", "plain", 72),
                        ReferenceCase.of("rules.json", "plain", 20),
                        ReferenceCase.of("rules.json", "dual", 22),
                        ReferenceCase.of("rules.json", "accelerated", 4))
                .flatMap(cases -> cases);
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matches(ReferenceCase expected) {
        Recipe recipe = expected.recipe();
        Table table = expected.table(recipe.libraryLoss().isClassification() ? "classes" : "targets");
        int passes = (int) expected.number("passes");
        for (int form = 0; form < 8; form++) {
            Precision precision = form % 2 == 0 ? Precision.DOUBLE : Precision.FLOAT;
            // An index that repeats adds each entry's own square, so it is another problem for adaptive steps.
            boolean sparse = (form & 2) != 0;
            Rows rows = sparse && recipe.adaptive ? table.ascending(precision) : table.rows(sparse, precision);
            Sgd sgd = recipe.builder(table.features, precision)
                    .richardson((int) expected.number("richardson"))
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
                    .containsExactly(expected.answer("last"), within(tolerance));
            assertThat(Table.flat(sgd.model()))
                    .as("estimate, form %d", form)
                    .containsExactly(expected.answer("estimate"), within(tolerance));
        }
    }
}
