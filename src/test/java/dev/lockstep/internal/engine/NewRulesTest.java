package dev.lockstep.internal.engine;

import static dev.lockstep.internal.simd.Lanes.SCORE;
import static dev.lockstep.internal.simd.Lanes.SLOPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Recipe;
import dev.lockstep.ReferenceCase;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.bridge.Inside;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Pace;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.simd.Lanes;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A rule that the library does not have, written here alone, runs on its engine and layouts as they are. */
class NewRulesTest {
    /** Two sequences, A and q, with θₖ = (A + kq)/(k + 1). The linear average of θ is then Σ A + Σ kq over Σp. */
    record Accelerated(List<Pace> paces) implements Rule {
        @Override
        public Labels labels() {
            return Labels.NUMBERS;
        }

        @Override
        public int lanesPerOutput() {
            return 2;
        }

        @Override
        public void setSlopes(Lanes lanes, long step, double label) {
            double k = (double) step;
            double residual = (lanes.get(SCORE, 0) + (k - 1) * lanes.get(SCORE, 1)) / k - label;
            lanes.set(
                    SLOPE,
                    0,
                    residual
                            * k
                            * (1 - (k - 1) * paces.get(1).step() / paces.get(0).step()));
            lanes.set(SLOPE, 1, residual * k);
            lanes.set(Lanes.EMPHASIS, 0, 1 / (k + 1));
            lanes.set(Lanes.EMPHASIS, 1, k / (k + 1));
        }
    }

    static Stream<ReferenceCase> acceleratedCases() throws IOException {
        return ReferenceCase.of("rules.json", "accelerated", 4);
    }

    @ParameterizedTest
    @MethodSource("acceleratedCases")
    void twoSequencesAreLanes(ReferenceCase expected) {
        Rule rule = new Accelerated(
                List.of(new Pace(expected.number("step"), 0), new Pace(expected.number("momentumStep"), 0)));
        for (Engine engine : trained(rule, expected, "targets")) {
            assertThat(estimate(engine, 0)).containsExactly(expected.answer("estimate"), within(1e-10));
        }
    }

    /** On dense rows and on sparse ones. */
    private static List<Engine> trained(Rule rule, ReferenceCase options, String labels) {
        Recipe recipe = options.recipe();
        Settings settings = new Settings(
                rule,
                null,
                new Decay(recipe.decay, recipe.decayScale),
                Inside.of(recipe.libraryAverage()),
                recipe.intercept,
                Precision.DOUBLE,
                Settings.Start.ZERO,
                null);
        return Stream.of(false, true)
                .map(sparse -> {
                    Block rows = Inside.of(options.table(labels).rows(sparse, Precision.DOUBLE));
                    Engine engine = new Engine(settings, rows.features);
                    for (int pass = 0; pass < options.number("passes"); pass++) {
                        engine.train(rows, 0, rows.size());
                    }
                    return engine;
                })
                .toList();
    }

    private static double[] estimate(Engine engine, int output) {
        Model model = Estimates.model(engine, output);
        return Table.flat(model.weights, model.intercept);
    }
}
