package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class MergeTest {
    @Property(tries = 80, seed = "1")
    void shardsPoolToTheirMeansWeightedBySteps(
            @ForAll long seed, @ForAll boolean sparse, @ForAll @IntRange(min = 1, max = 3) int richardson) {
        SplittableRandom random = new SplittableRandom(seed);
        Recipe recipe = Recipe.random(random, 9);
        Rows rows = Table.random(random, 200, 9).unweighted().rows(sparse, Precision.DOUBLE);
        Sgd common = recipe.builder(9, Precision.DOUBLE).richardson(richardson).build();
        common.train(rows, 0, random.nextInt(30));
        int[] cuts = {100, 100, 110, 140, 200};
        double[] estimate = new double[10];
        double[] iterate = new double[10];
        List<Sgd> shards = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Sgd shard = common.fork();
            shard.train(rows, cuts[i], cuts[i + 1]);
            shards.add(shard);
            double share = (cuts[i + 1] - cuts[i]) / 100.0;
            Arrays.setAll(estimate, j -> estimate[j] + share * Table.flat(shard.model())[j]);
            Arrays.setAll(iterate, j -> iterate[j] + share * iterateOf(shard)[j]);
        }
        Sgd inTurn = common.fork();
        shards.forEach(inTurn::merge);
        shards.get(0).merge(shards.get(3));
        shards.get(2).merge(shards.get(1));
        shards.get(2).merge(shards.get(0));
        for (Sgd merged : List.of(inTurn, shards.get(2))) {
            assertThat(Table.flat(merged.model())).containsExactly(estimate, within(1e-10));
            assertThat(iterateOf(merged)).containsExactly(iterate, within(1e-10));
        }
    }

    @Property(tries = 80, seed = "2")
    void equalShardsGoOnAsOneChainWould(@ForAll long seed, @ForAll boolean sparse) {
        SplittableRandom random = new SplittableRandom(seed);
        Sgd alone = Recipe.random(random, 9).builder(9, Precision.DOUBLE).build();
        Rows rows = Table.random(random, 40, 9).rows(sparse, Precision.DOUBLE);
        Sgd pooled = alone.fork();
        for (int round = 0; round < 3; round++) {
            Sgd other = pooled.fork();
            pooled = pooled.fork();
            List.of(alone, pooled, other).forEach(sgd -> sgd.train(rows));
            pooled.merge(other);
        }
        assertThat(pooled.steps()).isEqualTo(alone.steps());
        assertThat(Table.flat(pooled.model())).containsExactly(Table.flat(alone.model()), within(1e-10));
    }

    @Example
    void anAverageThatHasStartedInOneShardGoesOn() {
        Sgd ahead = Sgd.builder(1)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(0.1))
                .average(Average.uniform().from(100))
                .build();
        Sgd behind = ahead.fork();
        for (int i = 0; i < 110; i++) {
            ahead.step(new double[] {1}, 1);
        }
        for (int i = 0; i < 50; i++) {
            behind.step(new double[] {1}, 1);
        }
        ahead.merge(behind);
        double before = ahead.predict(new double[] {1});
        ahead.step(new double[] {1}, 3);
        assertThat(ahead.predict(new double[] {1})).isStrictlyBetween(before + 0.001, before + 0.2);
    }

    @Example
    void aChainThatDivergedInAnyShardStaysOut() {
        Recipe recipe = new Recipe();
        recipe.loss = "squared";
        recipe.step = 6;
        Rows rows = Table.random(new SplittableRandom(3), 3000, 9).rows(false, Precision.DOUBLE);
        Bank calm = recipe.bank(9, Precision.DOUBLE, 16);
        Bank wild = calm.fork();
        wild.train(rows);
        calm.merge(wild);
        assertThat(calm.hasDiverged(0)).isTrue();
        assertThat(Table.flat(calm.model(15))).containsExactly(Table.flat(wild.model(15)), within(1e-12));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> calm.merge(recipe.bank(9, Precision.DOUBLE, 15)))
                .withMessageContaining("other options");
    }

    private static double[] iterateOf(Sgd sgd) {
        double[] weights = new double[sgd.features()];
        return Table.flat(weights, sgd.copyIterateInto(weights));
    }
}
