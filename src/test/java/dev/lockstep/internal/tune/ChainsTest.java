package dev.lockstep.internal.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.ScaledColumns;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The self-tuning learner's sweeps, against literal loops. */
class ChainsTest {
    private static TunerOptions options(Loss loss, int classes, double l1, double l2) {
        return new TunerOptions(
                loss,
                l1,
                l2,
                true,
                true,
                false,
                new Settings.Start(Models.zeros(classes, 0), 0),
                ScaledColumns.NONE,
                null,
                List.of());
    }

    @Property(tries = 60, seed = "1")
    void eachCandidateFollowsTheLiteralRecursion(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Loss loss = List.of(Loss.squared(), Loss.logistic(), Loss.hinge(), Loss.huber(0.3), Loss.softmax())
                .get(random.nextInt(5));
        int classes = loss.equals(Loss.softmax()) ? random.nextInt(2, 8) : 1, d = random.nextInt(1, 20);
        double l1 = random.nextBoolean() ? 0 : 0.05, l2 = random.nextBoolean() ? 0 : 0.1;
        Chains chains = new Chains(options(loss, classes, l1, l2), d);
        chains.start(new Settings.Start(Models.zeros(classes, 0), 0));
        double[][][] theta = new double[Chains.CANDIDATES][classes][d + 1],
                subgradients = new double[Chains.CANDIDATES][classes][d];
        for (int k = 1; k <= 40; k++) {
            double[] x = random.doubles(d + 1, -1, 1).toArray(),
                    factors = new double[3 * d],
                    sums = new double[2 * Chains.sumAt(1)];
            x[d] = 1;
            int window = k;
            Arrays.setAll(factors, i -> i % 3 == 0 ? l2 : i % 3 == 1 ? l1 : window);
            double label = classes > 1 ? random.nextInt(classes) : random.nextBoolean() ? 1 : -1,
                    mass = chains.iterates.weightSum();
            RowView row = new RowView()
                    .point(k % 2 == 0 ? null : IntStream.range(0, d).toArray(), x, null, 0, d);
            chains.score(row);
            chains.step(row, label, 0.7, 0.4 * d);
            if (l1 + l2 > 0) {
                chains.layout.penalise(row, factors, 1, mass);
            }
            chains.addLosses(label, 2, sums);
            for (int candidate = Chains.CANDIDATES - 1; candidate >= 0; candidate--) {
                double[] z = Arrays.stream(theta[candidate])
                        .mapToDouble(w -> IntStream.rangeClosed(0, d)
                                .mapToDouble(j -> w[j] * x[j])
                                .sum())
                        .toArray();
                assertThat(chains.score(candidate, classes - 1)).isCloseTo(z[classes - 1], within(1e-10));
                double total = Arrays.stream(z).map(Math::exp).sum();
                assertThat(sums[Chains.sumAt(candidate)] / 2)
                        .isCloseTo(
                                classes > 1 ? Math.log(total) - z[(int) label] : loss.value(label, z[0]), within(3e-7));
                double gamma = 0.7 * Chains.multiple(candidate / 2), step = gamma / (1 + gamma * 0.4 * d);
                for (int c = 0; c < classes && candidate % 2 == 0; c++) {
                    double g =
                            classes > 1 ? Math.exp(z[c]) / total - (c == label ? 1 : 0) : loss.derivative(label, z[0]);
                    double[] w = theta[candidate][c], mean = theta[candidate + 1][c];
                    for (int j = 0; j <= d; j++) {
                        w[j] -= step * g * x[j];
                        if (j < d && l1 > 0) {
                            double band = step * l1 * k,
                                    sum = w[j] + subgradients[candidate][c][j] * step * l1 * (k - 1),
                                    held = Math.max(-band, Math.min(band, sum));
                            subgradients[candidate][c][j] = held / band;
                            w[j] = sum - held;
                        }
                        w[j] /= j < d ? 1 + step * l2 : 1;
                        mean[j] = j < d && l1 > 0 && w[j] == 0 ? 0 : mean[j] + 4.0 / (k + 3) * (w[j] - mean[j]);
                    }
                }
            }
        }
    }

    @Property(tries = 30, seed = "1")
    void theVectorsScaleAsTheScalarCodeDoes(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int d = random.nextInt(1, 40);
        TunerState dense = new TunerState(options(Loss.squared(), 1, 0, 0), d),
                sparse = new TunerState(dense.options, d);
        for (int i = 0; i < 300; i++) {
            double[] x = random.doubles(d + 3, 5, 6).toArray();
            x[3 + random.nextInt(d)] *= i % 50 == 49 ? 1000 : 1;
            int[] indices = IntStream.range(-3, d).toArray();
            double score = dense.predictThenStep(new RowView().alone(null, x, null, 3, d + 3, x[3]));
            assertThat(sparse.predictThenStep(new RowView().alone(indices, x, null, 3, d + 3, x[3])))
                    .isCloseTo(score, within(1e-7));
            assertThat(dense.scaler.norm).isCloseTo(sparse.scaler.norm, within(1e-7));
        }
    }
}
