package dev.lockstep.bench;

import static java.util.Objects.requireNonNull;

import de.bwaldvogel.liblinear.Feature;
import de.bwaldvogel.liblinear.FeatureNode;
import de.bwaldvogel.liblinear.Problem;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowStore;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Real data as a problem of two classes, labelled −1 and 1.
 *
 * @param worstLoss a fit whose mean loss on the test rows is above this has failed, however fast it was
 */
record Corpus(Rows train, Rows test, double worstLoss) {
    static final String COVERTYPE = "covtype.libsvm.binary.xz", A9A = "a9a.gz";
    static final String REUTERS = "reuters_moneyfx.train.gz", NEWS = "news20.gz";
    static final List<String> FILES = List.of(COVERTYPE, A9A, REUTERS, NEWS);

    /** Each bound is the exact solver's loss, at its best penalty, and a margin. */
    static Corpus of(String file) throws IOException {
        Rows rows = Host.read(file);
        return switch (file) {
            case COVERTYPE -> new Corpus(split(rows, 1), split(rows, 1), 1.001 * 0.5134858);
            case A9A -> new Corpus(rows, Host.read("a9a.t.gz"), 1.01 * 0.32370);
            case REUTERS -> new Corpus(rows, Host.read("reuters_moneyfx.test.gz"), 1.01 * 0.06877);
            case NEWS -> new Corpus(sevenths(split(rows, 10), false), sevenths(split(rows, 10), true), 1.03 * 0.13386);
            default -> throw new IllegalArgumentException("no such data: " + file);
        };
    }

    private static Rows split(Rows rows, double lastPositive) {
        return rows.withLabels(Arrays.stream(Internals.of(rows).labels)
                .map(label -> label <= lastPositive ? 1 : -1)
                .toArray());
    }

    private static Rows sevenths(Rows rows, boolean seventh) {
        int[] numbers = IntStream.range(0, rows.size())
                .filter(i -> (i % 7 == 6) == seventh)
                .toArray();
        Block copy = RowStore.copyOf(Internals.of(rows).pick(numbers));
        int[] offsets = IntStream.rangeClosed(0, copy.size())
                .map(i -> i == 0 ? 0 : copy.to(i - 1))
                .toArray();
        return Rows.sparse(
                offsets, requireNonNull(copy.indices), requireNonNull(copy.doubles), copy.features, copy.labels);
    }

    /** The training rows as liblinear-java takes them, with a last column of ones for the intercept. */
    Problem problem() {
        Block rows = Internals.of(train);
        Problem problem = new Problem();
        problem.l = rows.size();
        problem.n = rows.features;
        problem.bias = 1;
        problem.y = rows.labels;
        problem.x = new Feature[rows.size()][];
        rows.forEach(row -> {
            Feature[] nodes = new Feature[row.to - row.from + 1];
            problem.x[row.number] = nodes;
            for (int at = row.from; at < row.to; at++) {
                nodes[at - row.from] = new FeatureNode(row.column(at), row.value(at));
            }
            nodes[nodes.length - 1] = new FeatureNode(problem.n, 1);
        });
        return problem;
    }

    void check(Fit fit) {
        double loss = fit.evaluate(test).loss();
        if (!(loss <= worstLoss)) {
            throw new IllegalStateException("the mean loss is " + loss + ", and must be at most " + worstLoss);
        }
    }
}
