package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.solve.Detail;
import dev.lockstep.internal.solve.Measure;
import dev.lockstep.internal.train.Round.Part;
import dev.lockstep.sgd.Loss;
import java.io.Serializable;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The stored rows of one thread or executor. Results depend only on the arguments, so a retry gives the same bits. */
public final class Shard implements Serializable {
    private static final long serialVersionUID = 1;

    final Block rows;
    final Norms norms;
    final int firstHeld;
    private final int number;
    private final boolean intercept;

    /** A feeder takes O(rows) to make, so the last one is kept. */
    private transient @Nullable CachedFeeder last;

    private record CachedFeeder(Order order, Part part, double limit, Feeder feeder) {}

    Shard(Block rows, int firstHeld, int number, boolean intercept) {
        this.rows = rows;
        this.firstHeld = firstHeld;
        this.number = number;
        this.intercept = intercept;
        norms = new Norms(rows, intercept);
    }

    public Engine train(Engine engine, Round round) {

        long size = (long) end(round.part()) - start(round.part());
        long first = (long) (round.from() * (double) size), end = (long) (round.to() * (double) size);

        for (long pass = (long) round.from(); pass * size < end; pass++) {
            SplittableRandom random = RandomStreams.ORDER.of(round.seed(), round.earlierPasses() + pass, number);
            long before = pass * size;
            feeder(round.order(), round.part(), round.limit())
                    .pass(random, (int) Math.max(0, first - before), (int) Math.min(size, end - before), engine::train);
        }
        return engine;
    }

    private Feeder feeder(Order order, Part part, double limit) {
        CachedFeeder cached = last;
        if (cached == null || cached.order != order || cached.part != part || cached.limit != limit) {
            cached = new CachedFeeder(
                    order, part, limit, new Feeder(norms.damp(rows, limit), start(part), end(part), order, norms));
            last = cached;
        }
        return cached.feeder;
    }

    public Measure measure(Models model, Loss loss, Part part, Detail detail) {
        return new Measure(sink -> sink.accept(rows, start(part), end(part)), model, loss, intercept, detail);
    }

    private int start(Part part) {
        return part == Part.HELD_OUT ? firstHeld : 0;
    }

    private int end(Part part) {
        return part == Part.KEPT ? firstHeld : rows.size();
    }
}
