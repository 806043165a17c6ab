package dev.lockstep.examples;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import java.io.IOException;
import java.nio.file.Path;

/** Trains on a LIBSVM file with no tuning, and saves the model. */
public final class WholeFile {
    private WholeFile() {}

    /** Takes the file to read and the file to write. */
    public static void main(String[] arguments) throws IOException {
        Rows rows = LibSvm.read(Path.of(arguments[0]));
        Fit fit = Trainer.logistic().train(rows);
        fit.warnings().forEach(System.err::println);
        System.out.println(fit.evaluate(rows).accuracy());
        fit.save(Path.of(arguments[1]));
    }
}
