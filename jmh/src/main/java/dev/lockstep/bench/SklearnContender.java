package dev.lockstep.bench;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** scikit-learn's averaged SGD, in a Python process that holds its own copy of the rows. One request makes a pass. */
final class SklearnContender implements Contender {
    private final Workload work;
    private final Process python;
    private final DataOutputStream requests;
    private final DataInputStream replies;

    SklearnContender(Workload work) {
        this.work = work;
        try {
            python = start().redirectError(ProcessBuilder.Redirect.INHERIT).start();
            requests = new DataOutputStream(python.getOutputStream());
            replies = new DataInputStream(python.getInputStream());
            Rows rows = work.rows;
            send(new double[] {work.step, rows.features()});
            send(rows.doubleValues());
            send(
                    rows.isSparse()
                            ? Arrays.stream(rows.indices()).asDoubleStream().toArray()
                            : new double[0]);
            send(work.allLabels().stream().flatMapToDouble(Arrays::stream).toArray());
            send(new double[] {rows.size()});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ProcessBuilder start() {
        return new ProcessBuilder(
                System.getenv().getOrDefault("LOCKSTEP_PYTHON", "python3"),
                Host.home().resolve("jmh/sklearn_peer.py").toString());
    }

    /** With no input, the script only imports what it needs. */
    static void probe() throws IOException, InterruptedException {
        Process process = start().redirectError(ProcessBuilder.Redirect.DISCARD).start();
        process.getOutputStream().close();
        if (process.waitFor() != 0) {
            throw new IOException("Python cannot import it");
        }
    }

    private void send(double[] values) throws IOException {
        requests.writeInt(values.length);
        for (double value : values) {
            requests.writeDouble(value);
        }
    }

    @Override
    public void pass() {
        ask(work.draw(), 1);
    }

    @Override
    public LinearModel estimate() {
        int features = work.cell.features();
        double[] all = ask(-1, features + 1);
        return LinearModel.of(Arrays.copyOf(all, features), all[features]);
    }

    private double[] ask(int request, int length) {
        try {
            send(new double[] {request});
            requests.flush();
            double[] reply = new double[length];
            for (int i = 0; i < length; i++) {
                reply[i] = replies.readDouble();
            }
            return reply;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        python.destroy();
    }
}
