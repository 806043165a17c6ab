package dev.lockstep.bench;

import org.jspecify.annotations.Nullable;

/** Which call a cell times, and how its rows are held. The suffix ends the cell's name; the rest are JSON values. */
enum Use {
    TRAIN("", "train", "flat"),
    ONES("-ones", "train", "flat"),
    /** Sparse rows of half to one and a half times the mean length. */
    UNEVEN("-uneven", "train", "flat"),
    /** The rows of a real data set, with labels drawn as in any other cell. */
    A9A("-a9a", "train", "flat"),
    REUTERS("-reuters", "train", "flat"),
    NEWS("-news20", "train", "flat"),
    ARRAYS("-arrays", "train", "arrays"),
    BUFFER("-buffer", "train", "buffer"),
    STEP("-step", "step", "flat"),
    PREDICT_THEN_STEP("-predictThenStep", "predictThenStep", "flat"),
    SCORE("-score", "score", "flat");
    final String suffix, call, storage;

    Use(String suffix, String call, String storage) {
        this.suffix = suffix;
        this.call = call;
        this.storage = storage;
    }

    /** The file of real rows, if it has one. */
    @Nullable
    String data() {
        return switch (this) {
            case A9A -> Corpus.A9A;
            case REUTERS -> Corpus.REUTERS;
            case NEWS -> Corpus.NEWS;
            default -> null;
        };
    }
}
