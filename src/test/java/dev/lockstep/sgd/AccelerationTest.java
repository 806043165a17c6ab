package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Held;
import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the reference cases and {@link SgdPropertiesTest} leave: copies, faults and options. */
class AccelerationTest {
    private static Sgd.Builder builder(int features) {
        return Sgd.builder(features)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(0.02))
                .accelerated(true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void byDefaultItTakesTheTheorysMomentumAndTheLinearAverage(boolean sparse) {
        Recipe recipe = new Recipe();
        recipe.loss = "squared";
        recipe.step = 0.02;
        recipe.momentumStep = 0.02 / 10;
        recipe.average = "linear";
        Table table = Table.random(new SplittableRandom(1), 300, 9, recipe);
        Literal literal = new Literal(recipe, 9);
        IntStream.range(0, 300).forEach(i -> literal.step(table.x[i], table.labels[i], table.weights[i]));
        Sgd sgd = builder(9).build();
        sgd.train(Held.inBuffers(table.rows(sparse, Precision.DOUBLE)));
        assertThat(Table.flat(sgd.model())).containsExactly(literal.estimate(), within(1e-12));
    }

    @Property(tries = 20, seed = "1")
    void everyCopyGoesOnAlike(@ForAll long seed, @ForAll boolean sparse) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        Recipe recipe = Recipe.randomAccelerated(random, 13);
        Rows rows = Table.random(random, 60, 13, recipe).rows(sparse, Precision.DOUBLE);
        Sgd sgd = recipe.builder(13, Precision.DOUBLE).build();
        sgd.train(rows, 0, 11);
        Sgd loaded = Sgd.fromBytes(sgd.toBytes(), Loss.squared()), forked = sgd.fork(), other = sgd.fork();
        assertThat(loaded.model()).isEqualTo(sgd.model());
        assertThat(Table.flat(sgd.publisher().model())).containsExactly(Table.flat(sgd.model()), within(1e-14));
        List.of(sgd, loaded, forked, other).forEach(each -> each.train(rows, 11, 60));
        assertThat(loaded.toBytes()).isEqualTo(sgd.toBytes());
        forked.merge(other);
        List.of(sgd, forked).forEach(each -> each.train(rows));
        assertThat(Table.flat(forked.model())).containsExactly(Table.flat(sgd.model()), within(1e-11));
        sgd.reset();
        assertThat(sgd.toBytes())
                .isEqualTo(recipe.builder(13, Precision.DOUBLE).build().toBytes());
    }

    @Test
    void anUnsoundRowStopsABlockWhereverItLies() {
        Table table = Table.random(new SplittableRandom(2), 6, 11).unweighted();
        for (int bad = 0; bad < 6; bad++) {
            Rows rows = table.rows(false, Precision.DOUBLE);
            rows.doubleValues()[11 * bad + 4] = Double.NaN;
            Sgd stopped = builder(11).build(), sound = builder(11).build();
            assertThatThrownBy(() -> stopped.train(rows))
                    .isInstanceOf(RefusedRowException.class)
                    .hasMessageContaining("feature 4");
            sound.train(rows, 0, bad);
            assertThat(stopped.steps()).isEqualTo(bad);
            assertThat(Table.flat(stopped.model())).containsExactly(Table.flat(sound.model()), within(1e-14));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tooMuchMomentumDiverges(boolean sparse) {
        Rows rows = Table.random(new SplittableRandom(3), 100, 11).rows(sparse, Precision.DOUBLE);
        Sgd sgd = builder(11).momentumStep(10).build();
        assertThatThrownBy(() -> IntStream.range(0, 100).forEach(pass -> sgd.train(rows)))
                .isInstanceOf(DivergenceException.class);
    }

    @Test
    void whatHasNoAcceleratedFormIsRefusedByName() {
        Map.<String, UnaryOperator<Sgd.Builder>>of(
                        "the loss is logistic", it -> it.loss(Loss.logistic()),
                        "l2 is 0.1", it -> it.l2(0.1),
                        "off with l1", it -> it.l1(0.1),
                        "off with adaptive", it -> it.adaptive(true),
                        "richardson is 2", it -> it.richardson(2),
                        "decay is 0.5", it -> it.stepSize(StepSize.decaying(0.1, 0.5)),
                        "on with a momentumStep", it -> it.accelerated(false).momentumStep(0.1))
                .forEach((words, change) -> assertThatIllegalArgumentException()
                        .isThrownBy(change.apply(builder(3))::build)
                        .withMessageContaining(words));
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> Sgd.builder(3).accelerated(true).buildBank(List.of(new Chain(StepSize.constant(1), 0))))
                .withMessageContaining("off in a bank");
    }
}
