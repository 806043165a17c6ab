package dev.lockstep.cli;

import dev.lockstep.data.RowSource;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code --class-weight} asks for: a weight for each label. */
final class ClassWeights {
    private static final String FORM = "balanced, or LABEL=WEIGHT pairs such as 1=10,-1=0.5";

    private final boolean balanced;
    private final @Nullable Double positive;
    private final Map<Double, Double> weights = new LinkedHashMap<>();
    private final Map<Double, String> unseen = new LinkedHashMap<>();

    /** Beside a positive label, all the others are one class to balance. */
    ClassWeights(String text, @Nullable Double positive) {
        this.positive = positive;
        balanced = text.strip().equalsIgnoreCase("balanced");
        for (String pair : balanced ? new String[0] : text.split(",", -1)) {
            String[] parts = pair.split("=", -1);
            Require.that(parts.length == 2, "--class-weight", "'" + text + "'", FORM);
            double label = number(parts[0], text) + 0.0;
            if (weights.put(label, Require.positive("the weight of class " + parts[0].strip(), number(parts[1], text)))
                    != null) {
                throw new IllegalArgumentException("--class-weight names the label " + parts[0].strip() + " twice");
            }
            unseen.put(label, parts[0].strip());
        }
    }

    private static double number(String part, String text) {
        try {
            return Double.parseDouble(part);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("--class-weight is '" + text + "'; it must be " + FORM, e);
        }
    }

    /** To balance a stream takes a pass of its own. */
    Map<Double, Double> of(RowSource source, DataFile file) throws IOException {
        if (balanced && source.equals(file) && !file.canBeReadAgain()) {
            throw new IllegalArgumentException(
                    file.name()
                            + " can be read only once, so --stream cannot count its classes to balance them; give LABEL=WEIGHT pairs");
        }
        count(source, file);
        return weights;
    }

    /** Returns the same rows, which are refused at their end if a label that was named is neither among them nor among these. */
    RowSource checked(RowSource source, DataFile file, List<Double> earlier) {
        earlier.forEach(unseen::remove);
        return sink -> {
            source.forEachBlock(rows -> {
                for (int row = 0; row < rows.size() && !unseen.isEmpty(); row++) {
                    unseen.remove(rows.label(row) + 0.0);
                }
                sink.accept(rows);
            });
            requireAllSeen(file);
        };
    }

    /** Gives all classes the same total, and the rows a mean weight of 1. */
    private void count(RowSource source, DataFile file) throws IOException {
        if (!balanced) {
            return;
        }
        source.forEachBlock(rows -> {
            for (int row = 0; row < rows.size(); row++) {
                weights.merge(classOf(rows.label(row)), 1.0, Double::sum);
            }
            Require.that(
                    weights.size() <= SoftmaxRule.MOST_CLASSES,
                    "the number of labels in " + file.name(),
                    "over " + SoftmaxRule.MOST_CLASSES,
                    "at most that, to weigh them as classes");
        });
        double share = weights.values().stream().mapToDouble(rows -> rows).sum() / weights.size();
        weights.replaceAll((label, rows) -> share / rows);
    }

    private double classOf(double label) {
        return balanced && positive != null && label != positive ? Double.NaN : label;
    }

    private void requireAllSeen(DataFile file) {
        if (!unseen.isEmpty()) {
            throw new IllegalArgumentException("--class-weight names the label "
                    + unseen.values().iterator().next() + ", which never occurs in " + file.name());
        }
    }
}
