package dev.lockstep.internal.io;

/** The sections of a model file. Each has a tag of four ASCII letters. */
public enum Section {
    INFO("INFO"),
    MODEL("MODL"),
    SPARSE_MODEL("SPRS"),
    CLASSES("CLSS"),
    HASHING("HASH"),
    NO_COLUMN_ZERO("BASE"),
    OPTIMIZER("OPTM"),
    DUAL("DUAL"),
    MOMENTUM("ACCL"),
    FIT("FITS"),
    VERDICT("VRDT"),
    RESUME("RSUM"),
    ERRORS("ERRS"),
    KERNEL("KERN");

    final String tag;

    Section(String tag) {
        this.tag = tag;
    }
}
