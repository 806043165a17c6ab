package dev.lockstep.bench;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Softmax;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A cell's rows with labels of many classes, which are drawn anew so often that no model can learn them by heart. */
abstract class SoftmaxContender {
    static final String BY_CLASS = "byClass", BY_FEATURE = "byFeature";

    private static final int LEAST_LABELS = 1 << 17;

    final Workload work;
    final int classes, features;
    private final Rows[] draws;
    private int cursor;

    SoftmaxContender(Cell cell) {
        work = new Workload(cell);
        classes = classes(cell);
        features = cell.features();
        SplittableRandom random = new SplittableRandom(2);
        draws = new Rows[Math.max(2, LEAST_LABELS / cell.rows())];
        Arrays.setAll(
                draws,
                draw -> work.rows.withLabels(
                        random.ints(cell.rows(), 0, classes).asDoubleStream().toArray()));
    }

    static int classes(Cell cell) {
        return cell.sparse() ? 20 : 10;
    }

    static SoftmaxContender of(Cell cell, Baseline baseline, String matrix) {
        boolean byClass = matrix.equals(BY_CLASS);
        return switch (baseline) {
            case LOCKSTEP -> new Ours(cell);
            case SCALAR -> new LazySoftmax.Loops(cell);
            case NETLIB_VECTOR -> new LazySoftmax.Blas(cell, BlasContender.vector(), byClass);
            case OPENBLAS -> new LazySoftmax.Blas(cell, BlasContender.openBlas(), byClass);
            case F2J -> new LazySoftmax.Blas(cell, BlasContender.f2j(), byClass);
            default -> throw new IllegalArgumentException(baseline.key + " has no softmax");
        };
    }

    final void pass() {
        cursor = cursor + 1 == draws.length ? 0 : cursor + 1;
        pass(draws[cursor]);
    }

    abstract void pass(Rows rows);

    abstract LinearModel estimate(int label);

    private static final class Ours extends SoftmaxContender {
        private final Softmax softmax;
        private final Row row = new Row();

        Ours(Cell cell) {
            super(cell);
            softmax = work.optimizer().buildSoftmax(classes);
        }

        @Override
        void pass(Rows rows) {
            if (work.cell.use() == Use.TRAIN) {
                softmax.train(rows);
                return;
            }
            for (int i = 0, length = work.length; i < rows.size(); i++) {
                Row next = work.cell.sparse()
                        ? row.sparse(work.indices, work.values, i * length, length)
                        : row.dense(work.values, i * length, length);
                softmax.step(next.label(rows.label(i)));
            }
        }

        @Override
        LinearModel estimate(int label) {
            return softmax.model().model(label);
        }
    }
}
