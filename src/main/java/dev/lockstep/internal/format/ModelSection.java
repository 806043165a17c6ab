package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.Predictors;
import dev.lockstep.internal.engine.Schema;
import dev.lockstep.internal.engine.SparseModel;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** A model as bytes: all its weights or only the non-zero ones. */
public final class ModelSection {
    private ModelSection() {}

    public static void write(Predictor model, SectionWriter out) {
        writeNumbers(model, out.section(model instanceof SparseModel ? Section.SPARSE_MODEL : Section.MODEL));
        SchemaSection.write(List.of(model), out);
    }

    /** One model, or one for each class. */
    public static void write(List<Predictor> models, SectionWriter out) {
        if (models.size() == 1) {
            write(models.get(0), out);
            return;
        }
        out.section(Section.CLASSES).putInt(models.size());
        models.forEach(model -> writeNumbers(model, out.putBoolean(model instanceof SparseModel)));
        SchemaSection.write(models, out);
    }

    private static void writeNumbers(Predictor model, SectionWriter out) {
        if (model instanceof SparseModel) {
            writeSparse(model.features, (int) model.held().count(), model.held(), model::weight, out);
        } else {
            writeDense(model.features, model::weight, out);
        }
        out.putDouble(model.intercept);
    }

    static void writeEstimate(Engine engine, SectionWriter out) {
        int classes = engine.settings.rule().classes();
        if (classes == 1) {
            writeSingleEstimate(engine, out);
            return;
        }
        out.section(Section.CLASSES).putInt(classes);
        for (int c = 0; c < classes; c++) {
            writeDense(engine.features, Estimates.weights(engine, c), out.putBoolean(false));
            out.putDouble(Estimates.checkedIntercept(engine, c));
        }
    }

    private static void writeSingleEstimate(Engine engine, SectionWriter out) {
        IntToDoubleFunction weight = Estimates.weights(engine, 0);
        int count = Predictors.countIfSparse(engine.features, weight);
        if (count >= 0) {
            IntStream held =
                    IntStream.range(0, engine.features).filter(j -> Predictors.isHeld(weight.applyAsDouble(j)));
            writeSparse(engine.features, count, held, weight, out.section(Section.SPARSE_MODEL));
        } else {
            writeDense(engine.features, weight, out.section(Section.MODEL));
        }
        out.putDouble(Estimates.checkedIntercept(engine, 0));
    }

    private static void writeDense(int features, IntToDoubleFunction weight, SectionWriter out) {
        out.putInt(features);
        for (int j = 0; j < features; j++) {
            out.putDouble(weight.applyAsDouble(j));
        }
    }

    private static void writeSparse(
            int features, int count, IntStream held, IntToDoubleFunction weight, SectionWriter out) {
        out.putInt(features).putInt(count);
        held.forEach(j -> out.putInt(j).putDouble(weight.applyAsDouble(j)));
    }

    public static Predictor read(ModelFile file) throws ModelFormatException {
        if (file.has(Section.CLASSES)) {
            throw file.refuse("the file holds a model of many classes; open it as a SoftmaxModel");
        }
        Schema schema = SchemaSection.read(file, 1).get(0);
        boolean sparse = file.has(Section.SPARSE_MODEL);
        return file.parse(
                sparse ? Section.SPARSE_MODEL : Section.MODEL, "single model", in -> readNumbers(in, sparse, schema));
    }

    public static List<Predictor> readClasses(ModelFile file) throws ModelFormatException {
        return file.parse(Section.CLASSES, "model of many classes", in -> {
            List<Predictor> models = new ArrayList<>();
            int classes = Require.within("the number of classes", in.getInt(), 2, SoftmaxRule.MOST_CLASSES);
            for (Schema schema : SchemaSection.read(file, classes)) {
                Predictor model = readNumbers(in, ModelFile.getBoolean(in), schema);
                models.add(model);
                Require.same("a class's number of features", model.features, models.get(0).features, "the first");
            }
            return List.copyOf(models);
        });
    }

    /** Returns the file's single model, or else the models of its classes. */
    public static List<Predictor> readAll(ModelFile file) throws ModelFormatException {
        return file.has(Section.CLASSES) ? readClasses(file) : List.of(read(file));
    }

    private static Predictor readNumbers(ByteBuffer in, boolean sparse, Schema schema) {
        Predictor model = sparse ? Predictors.withSchema(readSparse(in), schema) : Predictors.of(readDense(in), schema);
        if (schema.hashing() != null) {
            Require.same(
                    "the number of features", model.features, schema.hashing().width(), "the hashing");
        }
        return model;
    }

    static Model readDense(ByteBuffer in) {
        return Model.checked(ModelFile.getDoubles(in), in.getDouble());
    }

    private static Predictor readSparse(ByteBuffer in) {
        int features = in.getInt();
        int[] columns = new int[ModelFile.count(in, Integer.BYTES + Double.BYTES)];
        double[] weights = new double[columns.length];
        for (int at = 0; at < columns.length; at++) {
            columns[at] = in.getInt();
            weights[at] = in.getDouble();
        }
        return new SparseModel(features, columns, weights, in.getDouble());
    }
}
