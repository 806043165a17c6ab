package dev.lockstep.internal.engine;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import org.jspecify.annotations.Nullable;

/** The type that all copies of {@link Caller} share. */
interface Calls {
    void train(Engine engine, Block rows, int count);

    void step(Engine engine, RowView row, double[] ofOutputs);

    void step(Engine engine, int @Nullable [] indices, double[] values);

    void sweepDual(boolean lone, int[] places, double[] cells, double[] state, double[] scalars);

    void stepLanes(double[] scalars, int groupSize);

    void sweepClasses(RowView row, int vectors, double[] weights, double[] scratch);

    void sweepStripes(int[] rows, double[] weights, double[] scratch);

    void score(Engine engine, Block rows, double[] scores);

    void score(Model model, Block rows, RowView row, double[] scores);
}
