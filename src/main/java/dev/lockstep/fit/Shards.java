package dev.lockstep.fit;

import dev.lockstep.internal.Tasks;
import dev.lockstep.prepare.Chance;
import dev.lockstep.prepare.Feeder;
import dev.lockstep.sgd.Optimizer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Trains on threads that share nothing they write: deals rows at random, and merges in a fixed order. */
final class Shards {
    private Shards() {}

    /** Returns hands of nearly one size, each in the order in which its rows were given. */
    static List<int[]> deal(int[] rows, int shards, SplittableRandom random) {
        if (shards == 1) {
            return List.of(rows);
        }
        int[] shardOf = IntStream.range(0, rows.length).map(i -> i % shards).toArray();
        Feeder.shuffle(shardOf, random);
        List<IntStream.Builder> hands =
                Stream.generate(IntStream::builder).limit(shards).toList();
        IntStream.range(0, rows.length).forEach(i -> hands.get(shardOf[i]).add(rows[i]));
        return hands.stream().map(hand -> hand.build().toArray()).toList();
    }

    /** Merges the rest into the first, and returns it. */
    static Optimizer merge(List<Optimizer> shards) {
        shards.subList(1, shards.size()).forEach(shards.get(0)::merge);
        return shards.get(0);
    }

    /**
     * Makes the problem's passes over some of its rows, and merges after each. With one shard this is the plain sequential
     * algorithm on {@code start} itself.
     *
     * @param firstPass the number of passes that earlier runs have made
     */
    static Optimizer train(
            Problem problem, int[] members, Optimizer start, long firstPass, Consumer<Optimizer> afterPass) {
        Options options = problem.options;
        int shards = problem.shards(members.length);
        List<int[]> hands = deal(members, shards, Chance.SHARDS.stream(options.seed, 0, 0));
        List<Feeder> feeders = Tasks.map(
                options.executor,
                shards,
                shard -> new Feeder(problem.rows, hands.get(shard), problem.order, problem.norms));
        Optimizer merged = start;
        for (int pass = 0; pass < problem.passes; pass++) {
            Optimizer common = merged;
            long round = firstPass + pass;
            merged = merge(Tasks.map(options.executor, shards, shard -> {
                // Forked on its own thread, so that no two shards' scalars share a cache line.
                Optimizer own = shards == 1 ? common : common.fork();
                feeders.get(shard).pass(Chance.ORDER.stream(options.seed, round, shard), own::train);
                return own;
            }));
            afterPass.accept(merged);
        }
        return merged;
    }
}
