package dev.lockstep.internal.condition;

/**
 * The trainer's tuned constants, each with its reason. Limits on size and rounding error are declared where they are
 * used. {@code jmh/train_record.py} shows the effect of changing one.
 */
public final class Constants {
    private Constants() {}

    /** A problem of up to this many weights is narrow. Factoring its Hessian then takes about a tenth of a second. */
    public static final int NARROW = 1200;

    /**
     * The most rows and values in the sample, so that the step-size search costs less than a pass over a large table.
     */
    public static final int SAMPLE_ROWS = 1 << 14, SAMPLE_VALUES = 1 << 21;

    /** The fewest rows in the sample. A narrow problem takes no more, as Newton's method makes up for a poor step. */
    public static final int SMALL_SAMPLE = 2048;

    /** Below this share of non-zeros the data is like text, and standardising would let common words swamp a row. */
    static final double TEXT_DENSITY = 0.05;

    /** From this share of non-zeros on, dense rows train faster than sparse ones. */
    static final double DENSE_STORAGE = 0.3;

    /**
     * The rows used for quartiles and correlations, which need only be rough. Correlations use at least four per
     * column.
     */
    static final int FEW_ROWS = 255;

    /**
     * A standard deviation this many times the quartiles' estimate is due to outliers. Skewed columns stay below it.
     */
    static final double INFLATED = 8;

    /** This fraction of the mean density is added to each column's, so that a column with one row gets no huge step. */
    static final double RAREST = 1e-3;

    /**
     * The most columns that are decorrelated, as the cost is quadratic in their number. Each must be non-zero in at
     * least the fraction {@code FREQUENT} of the rows.
     */
    public static final int MOST_DECORRELATED = 256;

    public static final double FREQUENT = 0.1;

    /**
     * Decorrelation down-weights a row with a scaled value above this, or one outlier in two features would make them
     * look collinear.
     */
    static final double OUTLIER_SIZE = 8;

    /**
     * A column is collinear if its residual on the others has less than this fraction of its norm. SGD would need over
     * 64 times the steps to fit that residual.
     */
    static final double COLLINEAR = 1.0 / 8;

    /**
     * The number of step sizes in the search, each twice the last, and the rows that rank them if none are held out.
     */
    public static final int RACED_STEPS = 8, RACE_ROWS = 1024;

    /**
     * A classifier's largest γR² in the search. Least squares diverges past 1, but a bounded derivative allows more.
     */
    public static final double LARGEST_STEP = 32;

    /** The largest adaptive step, in units of the one that would fit a row in its first update. */
    public static final double LARGEST_ADAPTIVE_STEP = 32;

    /** Scaling rare columns up must win the search by this factor, as it overfits later than the search can show. */
    public static final double RARE_SCALING_MARGIN = 1.05;

    /**
     * A classifier's rows keep their full weight up to this many times R², at any step size. Down-weighting them would
     * bias the optimum.
     */
    public static final double UNDAMPED = 8;

    /**
     * Above this many weights, extracting a model costs more than its steps, so the search tries half as many step
     * sizes.
     */
    public static final int MANY_WEIGHTS = 1 << 17;

    /**
     * The fewest steps in a round, as a shorter one is mostly noise. A cluster's rounds are longer by the factor, since
     * each merge is a job.
     */
    public static final int LEAST_STEPS = 1 << 12, CLUSTER_FACTOR = 32;

    /**
     * Passes are cheap up to this many multiply-adds in all, which take under a second. Visiting a row costs as much as
     * {@code ROW_OVERHEAD} of them.
     */
    public static final int MOST_WORK = 1 << 28, ROW_OVERHEAD = 32;

    /**
     * The limits on passes, in general and while validating for early stopping. More are allowed if they are cheap. A
     * run that needs more gives a warning.
     */
    public static final int MOST_PASSES = 64, MOST_VALIDATED_PASSES = 16;

    /** A tenth of the rows validate, or a fifth of a small table, but no more than are needed to see a gain of 1%. */
    public static final int SMALL_TABLE = 5000, FEWEST_VALIDATION_ROWS = 4, MOST_VALIDATION_ROWS = 1 << 14;

    /** If the validation rows are at most this fraction of all rows, retraining to include them is not worthwhile. */
    public static final double SPARE_ROWS = 0.05;

    /** A relative improvement below this ends the rounds, since the next would improve less in twice the time. */
    public static final double SMALL_GAIN = 0.005;

    /** The improvement required of a round grows with the cost so far, up to this multiple of {@link #SMALL_GAIN}. */
    public static final double MOST_GAIN_FACTOR = 3;

    /**
     * The threshold for a non-smooth loss without early stopping. It is tighter because no solver follows the rounds,
     * and overfitting is not what ends them.
     */
    public static final double TINY_GAIN = 2e-4;

    /**
     * Early stopping detects overfitting late. With fewer rows than weights, the retraining is therefore shortened by
     * this power of their ratio.
     */
    public static final double EARLIER_STOP = 1.0 / 8;

    /**
     * The most merges in a round. Large shards merge less often, as merging gains them nothing and makes them wait for
     * the slowest thread.
     */
    public static final int MOST_MERGES = 32, LARGE_SHARD = 1 << 17, FEW_MERGES = 2;

    /**
     * Threads get runs of consecutive rows, so that each reads only its own cache lines. With at least
     * {@code LEAST_RUNS} runs, a shard is still a representative sample.
     */
    public static final int LONGEST_RUN = 128, LEAST_RUNS = 2048;

    /**
     * Below this many rows, threads slow down the first sweeps in a JVM, as they contend for the profiler's counters.
     */
    public static final int COLD_ROWS = 1 << 21;

    /** From this many multiply-adds on, vector code saves more time than its JIT compilation takes. */
    public static final double VECTOR_WORK = 0x1p26;

    /** A model has converged if its relative suboptimality is below this. A smaller one does not show on new rows. */
    public static final double CONVERGED = 5e-3;

    /**
     * On rows that can be fitted exactly, rounding leaves SGD with up to this many times the loss of an exact solver.
     */
    public static final double SGD_ROUNDING = 1e6;

    /**
     * Newton's method stops at a relative decrement of (rows/10⁸)², within these bounds. The tolerance grows with the
     * rows because each pass then costs more, and a small error is harder to notice.
     */
    public static final double TIGHTEST = 1e-9, LOOSEST = 1e-4, ROWS_FOR_TOLERANCE = 1e8;

    /**
     * The Hessian is sampled on this many rows per weight, or this many multiply-adds if that is more. A step then cuts
     * the decrement at least tenfold.
     */
    public static final int HESSIAN_ROWS = 16, HESSIAN_WORK = 1 << 21;

    /**
     * If that sample exceeds this fraction of the rows, the Hessian uses them all, which costs no more than sampling.
     */
    public static final double WHOLE_HESSIAN = 0.25;

    /** The Hessian is recomputed when a step leaves more than this share of the decrement. */
    public static final double SLOW_PROGRESS = 0.1;

    /**
     * An old Hessian may measure the decrement until the objective has fallen by this many tolerances. The second limit
     * is for the evidence rule, whose penalty depends on the Hessian.
     */
    public static final double HESSIAN_REUSE = 100, REFINED_HESSIAN_REUSE = 0.1;

    /**
     * A classifier's weight has no finite optimum if its pivot falls by the first factor, or its variance in units of
     * the score exceeds the second.
     */
    public static final double SEPARABLE_PIVOT = 1e-3, SEPARABLE_VARIANCE = 1e3;

    /**
     * The last step before intervals may move no weight further than this, in units of the score. It then changes a
     * standard error by under 1%.
     */
    public static final double SHORT_STEP = 0.03;

    /**
     * A row's curvature is at least this share of ℓ′²/2ℓ. Otherwise a step would be unbounded where the loss is linear.
     */
    public static final double LEAST_CURVATURE = 0.1;

    /**
     * A classifier takes this share of the evidence's penalty. The rule is for the posterior's mean, and the mode that
     * we keep is smaller.
     */
    public static final double CLASSIFIER_RIDGE = 2.0 / 3;

    /**
     * This is added to a classifier's effective number of weights, as a weak prior on α. Without it, two or three
     * columns get too small a penalty.
     */
    public static final double PRIOR_WEIGHTS = 0.5;

    /** The evidence rule ends when the penalty moves by under this share, which changes a test loss by under 0.05%. */
    public static final double PENALTY_TOLERANCE = 2e-3;

    /**
     * Below this many rows, the evidence rule may have several fixed points. Each update is then solved in full, so
     * that the seed cannot decide which is reached.
     */
    public static final int FEW_FOR_EVIDENCE = 256;

    /**
     * If the ridge exceeds this fraction of the objective, the Hessian's sampling noise would affect the model, so its
     * sample grows by the factor.
     */
    public static final double STRONG_RIDGE = 0.05, REFINED_HESSIAN_FACTOR = 4;

    /**
     * Between updates of the penalty, the solver's tolerance is the update's predicted effect divided by the first
     * value. Relative to the objective, it is at least the second.
     */
    public static final double INEXACT = 300, TIGHTEST_EVIDENCE = 1e-7;

    /**
     * The ridge is relaxed on a direction that it overpenalises by the first factor, if the squared z-score exceeds
     * {@code SIGNIFICANT}. Above the second factor, it is relaxed on a column whose scale an outlier has set.
     */
    public static final double OVERPENALISED = 64, FAR_OVERPENALISED = 1e4, SIGNIFICANT = 16;

    /**
     * The earlier rows' quadratic model holds for a move that costs up to this share of the objective. It is then off
     * by about a tenth of that.
     */
    public static final double TRUSTED = 0.05;

    /** Without the earlier Hessian, a classifier's earlier rows count as having had this curvature. */
    public static final double USUAL_CURVATURE = 0.1;

    /**
     * At a fraction s of the way to its minimum, a parabola's secant slope has fallen by s/2. A resumed run shortens
     * its move until the secant slope of its loss has fallen by at most this times s.
     */
    public static final double SECANT_DECLINE = 0.55;

    /**
     * Early stopping shrinks a weight about as much as a prior of this many rows, and a resumed run gets its share of
     * them. So a rare column moves further towards the new model.
     */
    public static final double IMPLICIT_ROWS = 60;

    /**
     * New rows have outgrown the earlier scaling if their R² is this many times what their own scaling would give. The
     * earlier step size may then diverge.
     */
    public static final double OUTGROWN = 4;

    /** A stream's blocks are joined up to this many rows or values, which are enough to fit a scaling. */
    public static final int BLOCK_ROWS = 1000, BLOCK_VALUES = 1_000_000;

    /** A stream holds out this share of its rows, but no more rows or values than fit in a few tens of megabytes. */
    public static final double HELD_SHARE = 0.1, MOST_HELD_ROWS = 50_000, MOST_HELD_VALUES = 2_000_000;

    /** The rows of each block that are tested for a shift, and the non-zeros that a column needs there to be tested. */
    public static final int PROBED_ROWS = 256, PROBED_VALUES = 32;

    /**
     * A stream is rescaled when a column's magnitude or standard deviation changes by the first or second factor, or
     * its mean moves by the third in standard deviations. Chance does not come near these.
     */
    public static final double SIZE_SHIFT = 8, SPREAD_SHIFT = 16, MEAN_SHIFT = 64;

    /**
     * A stream drifts if the means of batches of this many rows have an F ratio above 3, so that they explain 3% of the
     * variance. As short streams are noisy, F must also be this many standard deviations above 1.
     */
    public static final int DRIFT_ROWS = 64, DRIFT_RATIO = 3, DRIFT_DEVIATIONS = 8;

    /**
     * A stream's average restarts when new classes make up this fraction of a block, as it would shrink their weights.
     */
    public static final double NEW_CLASS_SHARE = 0.02;

    /**
     * A bandwidth is tried for this many steps. That favours narrow ones, so the next wider wins if it is within this
     * factor.
     */
    public static final double BANDWIDTH_STEPS = 1 << 15, BANDWIDTH_MARGIN = 1.02;
}
