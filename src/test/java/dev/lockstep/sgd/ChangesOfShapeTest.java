package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** After every pair of calls that replace or reshape the state, an earlier checkpoint and publisher follow the optimizer. */
class ChangesOfShapeTest {
    private enum Change {
        WIDEN,
        WIDEN_CLASSES,
        MERGE,
        RESET,
        RESTART_AVERAGE
    }

    private final SplittableRandom random = new SplittableRandom(1);

    private static Optimizer build(String kind, int features) {
        Recipe recipe = new Recipe();
        recipe.step = 0.1 / features;
        recipe.loss = kind.equals("softmax") ? "softmax" : "squared";
        Sgd.Builder builder = recipe.builder(features, Precision.DOUBLE);
        return switch (kind) {
            case "softmax" -> builder.buildSoftmax(3);
            case "bank" -> recipe.bank(features, Precision.DOUBLE, 3);
            case "float" -> builder.precision(Precision.FLOAT).build();
            case "l1" -> builder.l1(1e-3).adaptive(true).build();
            case "richardson" -> builder.richardson(2).build();
            case "accelerated" -> builder.accelerated(true).build();
            default -> builder.build();
        };
    }

    private void train(Optimizer optimizer, boolean sparse) {
        Table table = Table.random(random, 3, optimizer.features()).unweighted();
        table = optimizer instanceof Softmax softmax ? table.withClasses(random, softmax.classes()) : table;
        optimizer.train(table.rows(sparse, Precision.DOUBLE));
    }

    private void apply(Change change, Optimizer optimizer, boolean sparse) {
        switch (change) {
            case WIDEN -> optimizer.widen(optimizer.features() + 70);
            case WIDEN_CLASSES -> {
                if (optimizer instanceof Softmax softmax) {
                    softmax.widenClasses(softmax.classes() + 4);
                }
            }
            case MERGE -> {
                Optimizer shard = optimizer.fork();
                train(shard, sparse);
                optimizer.merge(shard);
            }
            case RESET -> optimizer.reset();
            case RESTART_AVERAGE -> optimizer.restartAverage();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "plain, true",
        "float, false",
        "l1, true",
        "richardson, true",
        "accelerated, false",
        "bank, false",
        "softmax, true",
        "softmax, false"
    })
    void everyPair(String kind, boolean sparse, @TempDir Path folder) throws IOException {
        for (Change first : Change.values()) {
            for (Change second : Change.values()) {
                Optimizer optimizer = build(kind, 70);
                train(optimizer, sparse);
                Checkpoint eachTime = optimizer.checkpoint(), atTheEnd = optimizer.checkpoint();
                for (Change change : new Change[] {first, second}) {
                    changeDuringARefresh(change, optimizer, sparse);
                    train(optimizer, sparse);
                    assertThat(eachTime.retake()).isTrue();
                }
                assertThat(atTheEnd.retake()).isTrue();
                for (Checkpoint checkpoint : new Checkpoint[] {eachTime, atTheEnd}) {
                    checkpoint.save(folder.resolve("saved"));
                    assertThat(Files.readAllBytes(folder.resolve("saved")))
                            .as("%s, then %s", first, second)
                            .isEqualTo(optimizer.toBytes());
                }
            }
        }
    }

    /** The snapshot must be of the moment before the change, and the next one of the moment after it. */
    private void changeDuringARefresh(Change change, Optimizer optimizer, boolean sparse) {
        if (!(optimizer instanceof Sgd sgd)) {
            apply(change, optimizer, sparse);
            return;
        }
        Publisher publisher = sgd.publisher();
        for (int round = 0; round < 2; round++) {
            double[] expected = Table.flat(sgd.model());
            assertThat(publisher.refresh()).isTrue();
            if (round == 0) {
                apply(change, sgd, sparse);
            }
            publisher.finishRefresh();
            assertThat(Table.flat(publisher.model())).as("%s", change).containsExactly(expected, within(1e-14));
        }
    }
}
