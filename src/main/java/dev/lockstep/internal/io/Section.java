package dev.lockstep.internal.io;

/** The sections of a model file. Each has a tag of four ASCII letters. */
public enum Section {
    INFO("INFO"),
    MODEL("MODL"),
    SPARSE_MODEL("SPRS"),
    CLASSES("CLSS"),
    HASHING("HASH"),
    SCHEMAS("SCHM"),
    BOUNDS("BNDS"),
    NO_COLUMN_ZERO("BASE"),
    OPTIMIZER("OPTM"),
    TUNER("TUNE"),
    DUAL("DUAL"),
    MOMENTUM("ACCL"),
    RESTARTS("RSTR"),
    STABILITY("STAB"),
    FIT("FITS"),
    VERDICT("VRDT"),
    TRAINED("TRND"),
    RESUME("RSUM"),
    PRIOR("PRIO"),
    ERRORS("ERRS"),
    RBF("KERN");

    final String tag;

    Section(String tag) {
        this.tag = tag;
    }
}
