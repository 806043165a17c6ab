package dev.lockstep.internal.io;

import java.util.List;

/**
 * The sections of a model file. Release 0.1.0 reads format 1 and skips sections that it does not know, so whatever it
 * would misread goes in a section of a later format, which raises that of the whole file.
 *
 * @param tag four ASCII letters
 * @param format the first format that has it
 */
public record Section(String tag, int format) {
    public static final Section INFO = new Section("INFO", 1);
    public static final Section MODEL = new Section("MODL", 1);
    public static final Section OPTIMIZER = new Section("OPTM", 1);
    public static final Section FIT = new Section("FITS", 1);
    public static final Section RESUME = new Section("RSUM", 1);
    public static final Section VERDICT = new Section("VRDT", 1);
    public static final Section HASHING = new Section("HASH", 1);
    public static final Section FROM_ONE = new Section("BASE", 1);
    public static final Section ERRORS = new Section("ERRS", 1);
    public static final Section SPARSE_MODEL = new Section("SPRS", 2);
    public static final Section DUAL = new Section("DUAL", 2);
    public static final Section CLASSES = new Section("CLSS", 2);
    public static final Section MOMENTUM = new Section("ACCL", 2);
    public static final Section KERNEL = new Section("KERN", 2);

    static final List<Section> KNOWN = List.of(
            INFO,
            MODEL,
            OPTIMIZER,
            FIT,
            RESUME,
            VERDICT,
            HASHING,
            FROM_ONE,
            ERRORS,
            SPARSE_MODEL,
            DUAL,
            CLASSES,
            MOMENTUM,
            KERNEL);
}
