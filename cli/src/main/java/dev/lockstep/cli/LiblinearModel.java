package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;

import dev.lockstep.internal.base.Require;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/** Writes the text that LIBLINEAR's {@code load_model} reads. The solver's name only tells its {@code predict} how to decide. */
final class LiblinearModel {
    private LiblinearModel() {}

    /** Prints nothing if it refuses. */
    static void write(Saved saved, PrintWriter out, Consumer<String> warn) {
        if (saved.kernel() != null) {
            throw new IllegalArgumentException("the model has a kernel, and LIBLINEAR takes only linear ones");
        }
        List<LinearModel> columns = saved.models();
        if (saved.features() > 0 && columns.stream().anyMatch(model -> model.weight(0) != 0)) {
            throw new IllegalArgumentException(
                    "feature 0 has a weight, and LIBLINEAR counts from 1; train on rows whose indices start at 1");
        }
        List<Integer> labels = new ArrayList<>();
        saved.names().forEach(name -> labels.add(name.equals("other") ? forOthers(saved, warn) : whole(name)));
        // Of two classes it holds one column, and a score above 0 means the first label.
        if (columns.size() == 2) {
            columns = List.of(difference(columns.get(1), columns.get(0)));
        }
        if (labels.size() == 2 && (saved.models().size() == 2 || saved.positive() == 1)) {
            Collections.reverse(labels);
        }
        out.print("solver_type " + solver(saved) + "\nnr_class " + Math.max(2, labels.size()) + "\n");
        if (!labels.isEmpty()) {
            out.print("label " + labels.stream().map(String::valueOf).collect(joining(" ")) + "\n");
        }
        out.print("nr_feature " + Math.max(0, saved.features() - 1) + "\nbias 1\nw\n");
        for (int j = 1; j < saved.features(); j++) {
            int feature = j;
            writeLine(columns, model -> model.weight(feature), out);
        }
        writeLine(columns, LinearModel::intercept, out);
    }

    /** For many classes, its logistic solvers would offer probabilities that are not those of softmax. */
    private static String solver(Saved saved) {
        if (saved.names().size() != 2) {
            return saved.names().isEmpty() ? "L2R_L2LOSS_SVR" : "MCSVM_CS";
        }
        return saved.models().size() == 2 || Loss.logistic().equals(saved.loss()) ? "L2R_LR" : "L2R_L1LOSS_SVC_DUAL";
    }

    private static int whole(String name) {
        double label = Double.parseDouble(name);
        Require.that(label == (int) label, "a label", name, "a whole number of 32 bits, for LIBLINEAR");
        return (int) label;
    }

    private static int forOthers(Saved saved, Consumer<String> warn) {
        int label = -1;
        while (saved.labels().contains((double) label)) {
            label--;
        }
        warn.accept("the label " + label + " stands for all the negative ones");
        return label;
    }

    private static LinearModel difference(LinearModel one, LinearModel other) {
        double[] weights = one.weights();
        Arrays.setAll(weights, j -> weights[j] - other.weight(j));
        return LinearModel.of(weights, one.intercept() - other.intercept());
    }

    private static void writeLine(List<LinearModel> columns, ToDoubleFunction<LinearModel> number, PrintWriter out) {
        StringBuilder line = new StringBuilder();
        columns.forEach(model -> line.append(number.applyAsDouble(model)).append(' '));
        out.print(line.append('\n'));
    }
}
