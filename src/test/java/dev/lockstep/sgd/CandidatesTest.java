package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class CandidatesTest {
    private static final Hashing HASHING = new Hashing(1 << 10, 3);

    private static void addContext(Hasher hasher) {
        hasher.clear();
        hasher.addCategory("user", "größe");
        hasher.addNumber("hour", 0.3);
    }

    private static void addCandidate(Hasher hasher, int i) {
        for (int own = 0; own < i % 4; own++) {
            hasher.addCross(own % 2, hasher.addId("item" + own, i));
        }
    }

    @Test
    void eachCandidateScoresAsItsWholeRowDoes() {
        LinearModel start = LinearModel.of(
                new SplittableRandom(1).doubles(HASHING.width(), -1, 1).toArray(), 0.5);
        Publisher publisher = Sgd.builder(HASHING).start(start).build().publisher();
        Hasher hasher = new Hasher(HASHING), alone = new Hasher(HASHING);
        for (int size : new int[] {700, 3, 0}) {
            addContext(hasher);
            hasher.mark();
            for (int i = 0; i < size; i++) {
                hasher.add("dropped");
                hasher.rewind();
                addCandidate(hasher, i);
                assertThat(hasher.addCandidate()).isEqualTo(i);
            }
            Candidates candidates = hasher.candidates();
            assertThat(candidates.size()).isEqualTo(size);
            double[] scores = new double[size],
                    served = new double[size],
                    chances = new double[size],
                    servedChances = new double[size];
            start.predictInto(candidates, scores);
            start.probabilitiesInto(candidates, chances);
            publisher.predictInto(candidates, served);
            publisher.probabilitiesInto(candidates, servedChances);
            for (int i = 0; i < size; i++) {
                assertThat(new double[] {served[i], servedChances[i]})
                        .containsExactly(new double[] {scores[i], chances[i]}, within(1e-12));
            }
            for (int i = 0; i < size; i++) {
                addContext(alone);
                addCandidate(alone, i);
                assertThat(scores[i]).isCloseTo(start.predict(alone.row()), within(1e-12));
                assertThat(chances[i]).isCloseTo(start.probability(alone.row()), within(1e-12));
            }
        }
    }

    @Test
    void clearDropsTheMarkAndTheCandidates() {
        Hasher hasher = new Hasher(HASHING);
        addContext(hasher);
        hasher.mark();
        hasher.addCandidate();
        assertThatExceptionOfType(IndexOutOfBoundsException.class)
                .isThrownBy(() -> LinearModel.of(new double[1], 0).predictInto(hasher.candidates(), new double[0]));
        hasher.clear();
        hasher.add("word");
        hasher.rewind();
        assertThat(hasher.candidates().size()).isZero();
        assertThat(hasher.add("word")).isZero();
    }
}
