package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Recipe;
import dev.lockstep.ReferenceCase;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.kernel.StepKernel;
import java.io.IOException;
import java.util.Arrays;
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

    static Stream<ReferenceCase> kernelCases() throws IOException {
        return Stream.concat(ReferenceCase.of("steps.json", "plain", 72), ReferenceCase.of("rules.json", "plain", 20))
                .filter(one -> one.number("decay") == 0);
    }

    /** Richardson's chains are kernels of their own. Only a block has weights. */
    @ParameterizedTest
    @MethodSource("kernelCases")
    void aKernelMatches(ReferenceCase expected) {
        Table table = expected.table(expected.recipe().libraryLoss().isClassification() ? "classes" : "targets");
        int passes = (int) expected.number("passes"), chains = (int) expected.number("richardson");
        double[] shares = new double[][] {{1}, {2, -1}, {8.0 / 3, -2, 1.0 / 3}}[chains - 1];
        for (int form = 0; form < (Arrays.stream(table.weights).allMatch(weight -> weight == 1) ? 8 : 4); form++) {
            Rows rows = table.rows((form & 2) != 0, form % 2 == 0 ? Precision.DOUBLE : Precision.FLOAT);
            double[] estimate = new double[table.features + 1];
            Recipe recipe = expected.recipe();
            for (double share : shares) {
                StepKernel kernel = recipe.kernel(table.features, rows.isSparse());
                double[] state = new double[3 + kernel.stateSize()];
                kernel.reset(state, 3);
                for (int i = 0; i < passes * (form < 4 ? 1 : rows.size()); i++) {
                    if (form < 4) {
                        kernel.train(state, 3, rows, 0, rows.size());
                    } else {
                        Table.step(kernel, state, 3, rows, i % rows.size());
                    }
                }
                double[] own = Table.flat(kernel, state, 3);
                Arrays.setAll(estimate, j -> estimate[j] + share * own[j]);
                recipe.step *= 2;
            }
            boolean exactRows = form % 2 == 0 || expected.name().startsWith("steps");
            assertThat(estimate)
                    .as("form %d", form)
                    .containsExactly(
                            expected.answer("estimate"), within(!exactRows ? 1e-5 : passes == 1 ? 1e-12 : 1e-10));
        }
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
