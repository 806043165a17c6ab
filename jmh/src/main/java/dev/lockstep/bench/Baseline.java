package dev.lockstep.bench;

import dev.lockstep.kernel.Backend;
import dev.ludovic.netlib.blas.BLAS;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lockstep and all that it is compared with. The keys are JMH parameter values and JSON names. */
enum Baseline {
    LOCKSTEP("lockstep"),
    /** A {@code StepKernel}, where {@link #LOCKSTEP} is an {@code Sgd}. */
    KERNEL("kernel"),
    BUSY_JVM("busyJvm"),
    SCALAR("scalar"),
    TEXTBOOK("textbook"),
    SCALAR_BACKEND("scalarBackend"),
    UNFUSED("unfused"),
    NETLIB_VECTOR("netlibVector"),
    OPENBLAS("openblas"),
    C("c"),
    C_PLAIN("cPlain"),
    READ("read"),
    F2J("f2j"),
    TRIBUO("tribuo"),
    SKLEARN("sklearn");

    private static final Set<Integer> FEW_CELLS = Set.of(54, 1000);
    private static final Set<String> BUSY_CELLS = Set.of(
            "dense-cache-double-logistic-54", "dense-cache-double-logistic-1000", "sparse-stream-double-logistic-123");

    final String key;

    Baseline(String key) {
        this.key = key;
    }

    static Baseline of(String key) {
        return List.of(values()).stream()
                .filter(baseline -> baseline.key.equals(key))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no baseline '" + key + "'"));
    }

    /** Builds the C code. Returns the baselines that cannot run here, each with how to get it. */
    static Map<Baseline, String> missing() {
        Map<Baseline, String> missing = new EnumMap<>(Baseline.class);
        try {
            NativeContender.build();
        } catch (IOException | InterruptedException e) {
            missing.put(C, "install gcc, or name a C compiler in CC (" + e.getMessage() + ")");
            missing.put(C_PLAIN, "as for c");
        }
        try {
            BlasContender.openBlas();
        } catch (IllegalStateException e) {
            missing.put(OPENBLAS, String.valueOf(e.getMessage()));
        }
        try {
            SklearnContender.probe();
        } catch (IOException | InterruptedException e) {
            missing.put(SKLEARN, "install scikit-learn, and name its python in LOCKSTEP_PYTHON");
        }
        if (!Backend.current().isVector()) {
            missing.put(
                    SCALAR_BACKEND,
                    "Lockstep itself runs that back end; " + Backend.current().cure());
        }
        return missing;
    }

    boolean runsOn(Cell cell) {
        Use use = cell.use();
        return switch (this) {
            case LOCKSTEP -> true;
            case KERNEL -> use == Use.STEP;
            case BUSY_JVM ->
                (use == Use.STEP && (!cell.sparse() || cell.isZipf())) || BUSY_CELLS.contains(cell.toString());
            case SCALAR -> cell.sparse() || use == Use.TRAIN || use == Use.STEP || use == Use.ARRAYS;
            case TEXTBOOK -> cell.sparse() && use != Use.PREDICT_THEN_STEP;
            case NETLIB_VECTOR, OPENBLAS -> !cell.sparse();
            default -> use == Use.TRAIN && trainsOn(cell);
        };
    }

    private boolean trainsOn(Cell cell) {
        return switch (this) {
            case C_PLAIN -> !cell.sparse();
            case F2J, TRIBUO ->
                !cell.streamed() && !cell.isFloat() && cell.logistic() && FEW_CELLS.contains(cell.features());
            // On streamed rows, so that the cost of a call into Python is spread thin.
            case SKLEARN -> cell.sparse() || (cell.streamed() && FEW_CELLS.contains(cell.features()));
            default -> true;
        };
    }

    /** Whether a target rests on this one, so that it deserves the full number of forks. */
    boolean isPrimary() {
        return switch (this) {
            case LOCKSTEP, KERNEL, BUSY_JVM, SCALAR, TEXTBOOK, NETLIB_VECTOR, OPENBLAS -> true;
            default -> false;
        };
    }

    /** Whether, besides, its speed is the JIT's doing, so that it deserves the longest warm-up. */
    boolean isPrimaryInJava() {
        return isPrimary() && this != OPENBLAS;
    }

    Contender on(Workload work) {
        return switch (this) {
            case LOCKSTEP, BUSY_JVM, SCALAR_BACKEND ->
                new LockstepContender(work, work.optimizer().build());
            case KERNEL -> new KernelContender(work);
            case TEXTBOOK -> new TextbookContender(work);
            case SCALAR -> work.cell.sparse() ? new SparseLoopContender(work) : new FourSumContender(work);
            case UNFUSED -> new UnfusedContender(work);
            case NETLIB_VECTOR -> netlib(work, BlasContender.vector());
            case OPENBLAS -> netlib(work, BlasContender.openBlas());
            case F2J -> new BlasContender(work, BlasContender.f2j());
            case C, C_PLAIN -> new NativeContender(work, this == C);
            case READ -> new ReadContender(work);
            case TRIBUO -> new TribuoContender(work);
            case SKLEARN -> new SklearnContender(work);
        };
    }

    private static Contender netlib(Workload work, BLAS blas) {
        return work.cell.use() == Use.SCORE ? new GemvContender(work, blas) : new BlasContender(work, blas);
    }
}
