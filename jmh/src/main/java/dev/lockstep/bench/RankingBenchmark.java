package dev.lockstep.bench;

import dev.lockstep.internal.simd.Jit;
import dev.lockstep.sgd.Hasher;
import dev.lockstep.sgd.Publisher;
import dev.lockstep.sgd.Sgd;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One request to a publisher of 2²⁰ features: 500 candidates share 30 context features, and each has three of its own and a cross with the context. */
public class RankingBenchmark extends Suite {
    static final String SHARED = "candidates", SEPARATE = "rowByRow";
    private static final int CANDIDATES = 500, CONTEXT = 30, REQUESTS = 64;

    @Param({SHARED, SEPARATE})
    String form;

    @Param({OnlineBenchmark.FIXED, OnlineBenchmark.TUNED})
    String learner;

    private final Hasher hasher = new Hasher(Clicks.HASHING);
    private final String[] fields =
            IntStream.range(0, CONTEXT).mapToObj(i -> "context" + i).toArray(String[]::new);
    private final String[] words =
            IntStream.range(0, CONTEXT * REQUESTS).mapToObj(i -> "v" + 7919 * i).toArray(String[]::new);
    private final int[] ids =
            new SplittableRandom(1).ints(CANDIDATES * REQUESTS, 0, 1_000_000).toArray();
    private final double[] chances = new double[CANDIDATES];
    private Publisher publisher;
    private int request;

    @Setup
    public void prepare() {
        Sgd sgd = learner.equals(OnlineBenchmark.FIXED)
                ? Clicks.plain(Clicks.PLAIN_STEP)
                : Sgd.builder(Clicks.HASHING).build();
        sgd.train(new Clicks(10_000, 1).rows());
        publisher = sgd.publisher();
        settle(this::rank);
    }

    @Benchmark
    public void pass(Allocation allocation) {
        long before = Jit.allocatedBytes();
        rank();
        allocation.allocatedBytes += Jit.allocatedBytes() - before;
    }

    private void rank() {
        request = (request + 1) % REQUESTS;
        if (form.equals(SHARED)) {
            addContext();
            hasher.mark();
            for (int i = 0; i < CANDIDATES; i++) {
                addCandidate(i);
                hasher.addCandidate();
            }
            publisher.probabilitiesInto(hasher.candidates(), chances);
        } else {
            for (int i = 0; i < CANDIDATES; i++) {
                addContext();
                addCandidate(i);
                chances[i] = publisher.probability(hasher.row());
            }
        }
    }

    private void addContext() {
        hasher.clear();
        for (int i = 0; i < CONTEXT; i++) {
            hasher.addCategory(fields[i], words[request * CONTEXT + i]);
        }
    }

    private void addCandidate(int i) {
        int id = ids[request * CANDIDATES + i];
        hasher.addId("item", id);
        hasher.addNumber("price", id * 1e-6);
        hasher.addCross(0, hasher.addId("shop", id % 1000));
    }
}
