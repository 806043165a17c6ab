package dev.lockstep.spark;

import dev.lockstep.data.Order;
import dev.lockstep.data.Rows;
import dev.lockstep.kernel.Backend;
import dev.lockstep.prepare.Chance;
import dev.lockstep.prepare.Feeder;
import dev.lockstep.prepare.Norms;
import dev.lockstep.sgd.Sgd;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Half of the run, as each shard takes it. The first half forgets the start and the second is averaged, so shards of any
 * size have their own tail average.
 */
record Round(Plan plan, int passes, boolean second) implements Serializable {
    /** An optimizer's state, and the back ends that made it. */
    static final class State implements Serializable {
        private static final long serialVersionUID = 1;

        final byte[] optimizer;
        final TreeSet<String> backends;

        State(Sgd sgd, Collection<String> backends) {
            optimizer = sgd.toBytes();
            this.backends = new TreeSet<>(backends);
        }
    }

    /** Depends on its arguments alone, so that a retry gives the same bits. */
    State train(int shard, Rows rows, byte[] start) throws IOException {
        Sgd sgd = Sgd.fromBytes(start, plan.loss()).fork();
        Order order = plan.loss().isClassification() ? Order.SHUFFLE : Order.NORM;
        Feeder feeder = new Feeder(
                rows,
                IntStream.range(0, rows.size()).toArray(),
                order,
                order == Order.NORM ? Norms.of(rows, plan.intercept()) : null);
        long all = (long) passes * rows.size();
        long first = second ? all / 2 : 0;
        long end = second ? all : all / 2;
        for (long pass = first / rows.size(); pass * rows.size() < end; pass++) {
            long[] step = {pass * rows.size()};
            feeder.pass(Chance.ORDER.stream(plan.seed(), pass, shard), (block, from, to) -> {
                // An odd pass in the middle belongs to both halves.
                int count = to - from;
                sgd.train(block, from + clamp(first - step[0], count), from + clamp(end - step[0], count));
                step[0] += count;
            });
        }
        return new State(sgd, List.of(Backend.current().toString()));
    }

    private static int clamp(long value, int most) {
        return (int) Math.max(0, Math.min(most, value));
    }

    State merge(State one, State other) throws IOException {
        Sgd sgd = Sgd.fromBytes(one.optimizer, plan.loss());
        sgd.merge(Sgd.fromBytes(other.optimizer, plan.loss()));
        return new State(
                sgd,
                Stream.concat(one.backends.stream(), other.backends.stream()).toList());
    }
}
