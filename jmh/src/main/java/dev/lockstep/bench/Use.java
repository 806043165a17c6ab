package dev.lockstep.bench;

/** Which call a cell times, and how its rows are held. The suffix ends the cell's name; the rest are JSON values. */
enum Use {
    TRAIN("", "train", "flat"),
    ONES("-ones", "train", "flat"),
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
}
