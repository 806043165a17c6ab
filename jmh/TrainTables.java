import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Trains the tables that train_record.py lists on standard input. It runs from source, so that any version's jar can serve. */
class TrainTables {
    public static void main(String[] arguments) throws IOException {
        for (String line : new String(System.in.readAllBytes()).lines().toList()) {
            String[] job = line.split(" ", 3);
            int columns = Integer.parseInt(job[0]);
            Rows train = read(job[2] + ".train", columns), test = read(job[2] + ".test", columns);
            Trainer trainer = Boolean.parseBoolean(job[1]) ? Trainer.of(Loss.squared()) : Trainer.classifier();
            long start = System.nanoTime();
            Fit fit = trainer.train(train);
            double seconds = (System.nanoTime() - start) / 1e9;
            double other = trainer.seed(1).train(train).evaluate(test).loss();
            System.out.println(fit.evaluate(test).loss() + " " + other + " " + seconds + " " + (fit.converged() ? 1 : 0));
        }
    }

    /** Each row is its label and then its values. */
    private static Rows read(String file, int columns) throws IOException {
        DoubleBuffer numbers = ByteBuffer.wrap(Files.readAllBytes(Path.of(file))).asDoubleBuffer();
        double[] labels = new double[numbers.remaining() / (columns + 1)], values = new double[labels.length * columns];
        for (int row = 0; row < labels.length; row++) {
            labels[row] = numbers.get();
            numbers.get(values, row * columns, columns);
        }
        return Rows.dense(values, columns, labels);
    }
}
