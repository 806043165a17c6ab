package dev.lockstep.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The verdicts' error rates, on seeded simulated forks. */
class StatisticsTest {
    private static final int TRIALS = 300;

    private final SplittableRandom random = new SplittableRandom(1);

    /** A fork with some noise, which falls half the time into a mode that is so much slower. */
    private Measurement fork(double time, double noise, double slowMode) {
        double score = time * Math.exp(noise * random.nextGaussian()) * (random.nextBoolean() ? slowMode : 1);
        return new Measurement(List.of(List.of(score)), Allocation.UNKNOWN, 1, "", Map.of());
    }

    private static Key key(int number) {
        return new Key("b" + number, Map.of(), "avgt", 1, Map.of());
    }

    /** Twenty benchmarks, of which the first takes so much more time. */
    private Map<Key, Measurement> suite(double change, int forks, double noise, double slowMode) {
        Map<Key, Measurement> suite = new LinkedHashMap<>();
        for (int i = 0; i < 20 * forks; i++) {
            suite.merge(key(i % 20), fork(i % 20 == 0 ? change : 1, noise, slowMode), Measurement::plus);
        }
        return suite;
    }

    private double alarmRate(double change, int forks, double noise, double slowMode) {
        Judge judge = new Judge();
        return IntStream.range(0, TRIALS)
                        .filter(trial -> judge
                                .changes(
                                        suite(1, forks, noise, slowMode),
                                        suite(change, forks, noise, slowMode),
                                        false,
                                        CompareCommand.RISK)
                                .stream()
                                .anyMatch(judge::fails))
                        .count()
                / (double) TRIALS;
    }

    @Test
    void anUnchangedSuiteSeldomRaisesAnAlarm() {
        assertThat(alarmRate(1, 5, 0.03, 1)).isZero();
        assertThat(alarmRate(1, 5, 0.3, 1)).isLessThan(0.05);
        assertThat(alarmRate(1, 5, 0.02, 1.4)).isLessThan(0.05);
        assertThat(alarmRate(1, 10, 0.02, 1.4)).isLessThan(0.05);
    }

    @Test
    void aSlowdownIsCaughtAndAChangeUnderTheThresholdIsNot() {
        assertThat(alarmRate(1.25, 5, 0.03, 1)).isGreaterThan(0.97);
        assertThat(alarmRate(1.5, 20, 0.02, 1.4)).isGreaterThan(0.97);
        assertThat(alarmRate(1.05, 5, 0.01, 1)).isZero();
    }

    @Test
    void theIntervalIsWelchs() {
        // The logarithms are 0, 1, 2 against 0, 0, 0: a standard error of 1/√3 on two degrees of freedom.
        Ratio ratio = Ratio.of(new double[] {1, Math.E, Math.E * Math.E}, new double[] {1, 1, 1});
        assertThat(Math.log(ratio.high(0.05))).isCloseTo(1 + 4.302653 / Math.sqrt(3), within(1e-5));
    }

    /** A duel on three benchmarks, on a machine that grows slower with every fork. */
    private List<Change> duel(double change, double noise, double slowMode) throws IOException, InterruptedException {
        int[] forks = {0};
        Sides sides = new Sides() {
            @Override
            public List<String> benchmarks() {
                return List.of("b0", "b1", "b2");
            }

            @Override
            public Pair forks(String benchmark, Key variant, boolean newFirst) {
                Key key = key(benchmarks().indexOf(benchmark));
                double machine = 1 + 0.02 * forks[0], factor = benchmark.equals("b1") ? change : 1;
                forks[0] += 2;
                return new Pair(
                        Map.of(key, fork(machine, noise, slowMode)),
                        Map.of(key, fork(machine * factor, noise, slowMode)));
            }
        };
        return new Duel(sides, new Judge(), 0, line -> {}).run(() -> forks[0] / 44.0);
    }

    @Test
    void pairsCancelTheMachinesDriftAndSeldomCallASlowdownTheSame() throws IOException, InterruptedException {
        int same = 0, falselySame = 0, catches = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            List<Change> changes = duel(1.15, 0.03, 1);
            same += changes.get(0).verdict() == Verdict.SAME ? 1 : 0;
            falselySame += changes.get(1).verdict() == Verdict.SAME ? 1 : 0;
            catches += changes.get(1).verdict() == Verdict.SLOWER ? 1 : 0;
        }
        assertThat(same).isGreaterThan(TRIALS * 80 / 100);
        assertThat(catches).isGreaterThan(TRIALS * 95 / 100);
        assertThat(falselySame).isLessThan(TRIALS / 50);
    }

    private record Outcomes(int falseAlarms, int catches) {}

    /** Duels with no change and with a 25% slowdown, in turns. Every other unchanged one has the slow mode. */
    private Outcomes duels(double noise, double slowMode) throws IOException, InterruptedException {
        int falseAlarms = 0;
        int catches = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            falseAlarms +=
                    duel(1, noise, trial % 2 == 0 ? 1 : slowMode).stream().anyMatch(new Judge()::fails) ? 1 : 0;
            catches += duel(1.25, noise, 1).get(1).verdict() == Verdict.SLOWER ? 1 : 0;
        }
        return new Outcomes(falseAlarms, catches);
    }

    @Test
    void aDuelKeepsItsRatesThoughItLooksAgainAndAgain() throws IOException, InterruptedException {
        Outcomes outcomes = duels(0.04, 1.4);
        assertThat(outcomes.falseAlarms()).isLessThan(TRIALS / 50);
        assertThat(outcomes.catches()).isGreaterThan(TRIALS * 95 / 100);
    }

    @Test
    void anIntervalTooWideToReadIsLeftOut() {
        Ratio ratio = Ratio.of(new double[] {1, 4}, new double[] {1, 1});
        assertThat(ratio.describe(0.5)).isEqualTo("2.00 (1.00-4.00)");
        assertThat(ratio.describe(0.001)).isEqualTo("2.00");
    }

    @Test
    @Tag("slow")
    void overtimeSettlesASlowdownOnANoisyMachine() throws IOException, InterruptedException {
        Outcomes outcomes = duels(0.15, 1);
        assertThat(outcomes.falseAlarms()).isLessThan(TRIALS / 25);
        assertThat(outcomes.catches()).isGreaterThan(TRIALS * 90 / 100);
    }
}
