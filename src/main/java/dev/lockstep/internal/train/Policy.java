package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Preconditioner;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.solve.Coordinates;
import java.util.Objects;
import java.util.function.Supplier;

/** The choices that the options leave open, as far as the rows' number and shape settle them. */
final class Policy {
    final Preparation preparation;
    final Options options;
    final Source source;
    final Method method;
    final boolean streams;

    Policy(Preparation preparation, Source source) {
        this.preparation = preparation;
        this.source = source;
        options = preparation.options;
        method = new Method(options);
        streams = source.size() == Source.UNKNOWN;
    }

    /** Whether Newton's method is cheap: the loss has a Hessian, that is small, and the rows are stored and not made. */
    boolean isNarrow() {
        return options.isSmooth()
                && !options.kernel
                && new Coordinates(preparation.classes.outputs(), preparation.scale.features, true).size()
                        <= Constants.NARROW;
    }

    /** Least squares is what users expect of a regression with over two rows for each column. Two rows cannot tell noise from signal. */
    boolean choosesRidge() {
        long rows = source.size() + preparation.earlierRows;
        return !options.l2Given
                && options.l1 == 0
                && !options.intervals
                && (options.loss.isClassification() || (rows > 2 && rows <= 2L * preparation.scale.features));
    }

    /** Draws by norm bound the rows of a regression, which adaptive steps and RBF features do by themselves. */
    Order order() {
        Order usual =
                options.loss.isClassification() || options.adapts() || options.kernel ? Order.SHUFFLE : Order.NORM;
        return streams ? Order.GIVEN : Objects.requireNonNullElse(options.order, usual);
    }

    double shardSize() {
        return (double) source.size() / source.shards();
    }

    /** With a given step: enough for 10⁷ steps, or a tenth of that on RBF features; on a cluster, 1.5 million on each shard. A resumed run reads its rows as often as the earlier ones were. */
    int plannedPasses() {
        double wanted = source.isRemote() ? 1.5e6 / shardSize() : (options.kernel ? 1e6 : 1e7) / (double) source.size();
        double usual = source.isRemote() ? Math.max(2, Math.min(100, wanted)) : Math.max(5, Math.min(50, wanted));
        double asBefore =
                Math.max(1, Math.rint((double) preparation.findings.steps / (double) preparation.earlierRows));
        return options.passes.orElse(streams ? 1 : (int) (preparation.earlier != null ? asBefore : usual));
    }

    /** The passes that give each shard so many steps. */
    int passesFor(double steps) {
        return (int) Math.max(1, Math.ceil(steps / shardSize()));
    }

    /** The passes that take so little time that they need no other limit. RBF features are made in vector code, so four count as one. */
    int cheapPasses() {
        double rowLength =
                options.kernel ? preparation.width() / 4.0 : source.statistics().rowLength();
        return (int) (Constants.MOST_WORK
                / ((double) source.size() * (Constants.ROW_OVERHEAD + rowLength * preparation.classes.outputs())));
    }

    int mostPasses(Round.Part part) {
        int usual = Math.max(
                part == Round.Part.ALL ? Constants.MOST_PASSES : Constants.MOST_VALIDATED_PASSES, cheapPasses());
        return options.passes.orElse(options.passLimit.orElse(usual));
    }

    /** Returns the passes that were given, or else the wanted ones up to the limit. */
    int passes(int wanted) {
        return options.passes.orElse(Math.min(wanted, options.passLimit.orElse(wanted)));
    }

    /** The second half of a shard's steps. The linear average forgets the start without knowing the end, and suits acceleration and few passes. */
    Averaging averaging(double steps) {
        boolean linear = streams || options.accelerated || options.kernel;
        long half = linear || source.isRemote() ? 0 : (long) steps / 2;
        return Objects.requireNonNullElse(
                options.average, new Averaging(linear ? Averaging.Kind.LINEAR : Averaging.Kind.UNIFORM, 1, half));
    }

    Sampling sampling() {
        double rows = (double) source.size(),
                share = Math.min(rows < Constants.SMALL_TABLE ? 0.2 : 0.1, Constants.MOST_VALIDATION_ROWS / rows);
        double size = isNarrow()
                ? 0
                : Math.min(
                        Constants.SAMPLE_ROWS,
                        Constants.SAMPLE_VALUES / source.statistics().rowLength());
        return new Sampling(Math.min(1, Math.max(Constants.SMALL_SAMPLE, size) / rows), share, options.seed);
    }

    /** Has the source pack its rows under a map, for about so many passes. */
    void arrange(Scaling map, int width, double heldShare, int passes) {
        boolean mayBeDense = options.isSoftmax() || (double) source.size() * width * passes >= Constants.VECTOR_WORK;
        Precision precision = options.intervals ? Precision.DOUBLE : options.precision;
        boolean shuffled = options.order != Order.GIVEN;
        source.arrange(new Arrangement(
                map,
                preparation.kernel,
                width,
                precision,
                mayBeDense,
                shuffled,
                options.intercept,
                heldShare,
                options.seed));
    }

    /** The first sample, which is not scaled, settles the RBF features. */
    void settleKernel(Supplier<Block> drawn) {
        if (options.kernel && preparation.kernel == null) {
            Block sample = drawn.get();
            // One wild cell must not squeeze the rest of its column into a point.
            Preconditioner.resistOutliers(
                    preparation.scale,
                    sample,
                    j -> options.scale && preparation.scale.share(j, source.statistics()) >= Constants.FREQUENT);
            Fourier map = preparation.newKernel();
            preparation.kernel = options.bandwidth.isPresent() ? map : new Bandwidth(preparation, map, sample).choose();
        }
    }

    Scaling preconditioner(Block sample, boolean lifted) {
        boolean shrinksTails = options.isSoftmax() && !isNarrow() && !options.intervals;
        return Preconditioner.of(
                preparation.scale,
                source.statistics(),
                sample,
                options.intercept,
                options.loss.isClassification(),
                lifted,
                shrinksTails);
    }
}
