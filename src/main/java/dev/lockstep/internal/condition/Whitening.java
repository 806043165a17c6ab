package dev.lockstep.internal.condition;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.RowView;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;

/**
 * The map x → U⁻ᵀx, under which a narrow table's Hessian is the identity. The intercept becomes one more feature. A mapped row
 * is dense, so rows are mapped a batch at a time and never held.
 */
public final class Whitening implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int BATCH_ROWS = 16;

    /** A classifier's loss is straight or flat beyond a score of about this. */
    private static final double BEND = 4;

    /** What each place of a row adds to the mapped one. */
    private final double[][] images;

    /** For each output. */
    private final double[][] starts;

    private final boolean classify;

    /** Maps around a model, which {@link #start} then stands for. */
    public Whitening(Hessian hessian, Models models, boolean classify) {
        this.classify = classify;
        int size = hessian.factor.size;

        images = hessian.factor.inverseOfUpper();
        starts = new double[models.count()][size];

        for (int output = 0; output < starts.length; output++) {
            double[] weights = hessian.covered(models.get(output));
            Arrays.setAll(starts[output], place -> Cholesky.dot(hessian.factor.upper[place], weights, place));
        }
    }

    public Models start() {
        return new Models(starts.length, output -> new Model(starts[output], 0));
    }

    /** Returns the model that has moved from the one given at first as the mapped one has from its start. */
    public Models moved(Models models, Models mapped) {
        return new Models(starts.length, output -> moved(models.get(output), mapped.get(output), starts[output]));
    }

    private Model moved(Model model, Model mapped, double[] start) {
        double[] move = mapped.weights.clone(), weights = model.weights.clone();
        Cholesky.add(-1, start, move, 0);
        for (int j = 0; j < weights.length; j++) {
            weights[j] += Cholesky.dot(images[j + 1], move, j + 1);
        }
        return new Model(weights, model.intercept + Cholesky.dot(images[0], move, 0));
    }

    /** Returns a sink that maps rows for another, and weighs down any whose mapped w‖x‖² is above the limit. */
    public Feeder.Sink before(Feeder.Sink sink, double limit) {
        int size = images.length;
        double[] x = new double[size], weights = new double[BATCH_ROWS];
        // Stored sparse: the map costs more than any step, and a short job need not wait for C2's vector sweeps.
        Block batch = Block.allocate(false, Precision.DOUBLE, size, new double[BATCH_ROWS], (long) BATCH_ROWS * size);
        Arrays.setAll(Objects.requireNonNull(batch.indices), at -> at % size);
        Block weighted = batch.with(batch.labels, weights);
        RowView row = new RowView();
        return (rows, from, to) -> {
            for (int count; from < to; from += count) {
                count = Math.min(BATCH_ROWS, to - from);
                for (int i = 0; i < count; i++) {
                    map(rows.load(from + i, row), x);
                    System.arraycopy(x, 0, Objects.requireNonNull(batch.doubles), i * size, size);
                    batch.endRow(i, (i + 1) * size);
                    batch.labels[i] = row.label;
                    // A row whose score lies far out may move it that much further before it overshoots.
                    double room = classify ? 1 + Math.abs(margin(x, row.label)) / BEND : 1;
                    weights[i] = Math.min(row.weight, room * limit / Cholesky.dot(x, x, 0));
                }
                sink.accept(weighted, 0, count);
            }
        };
    }

    /** A mapped row's score at the start; under softmax, the lead of its class over the best other. */
    private double margin(double[] x, double label) {
        if (starts.length == 1) {
            return Cholesky.dot(x, starts[0], 0);
        }
        double other = Double.NEGATIVE_INFINITY;
        for (int c = 0; c < starts.length; c++) {
            other = c == label ? other : Math.max(other, Cholesky.dot(x, starts[c], 0));
        }
        return Cholesky.dot(x, starts[(int) label], 0) - other;
    }

    private void map(RowView row, double[] x) {
        System.arraycopy(images[0], 0, x, 0, x.length);
        for (int at = row.from; at < row.to; at++) {
            int place = row.column(at) + 1;
            Cholesky.add(row.value(at), images[place], x, place);
        }
    }
}
