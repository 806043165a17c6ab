package dev.lockstep.examples;

import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Checkpoint;
import dev.lockstep.sgd.Hasher;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Publisher;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** One thread learns from each impression, another serves from snapshots, and a third writes checkpoints. */
public final class ClickModel {
    private static final int EVENTS_A_SNAPSHOT = 100_000, EVENTS_A_CHECKPOINT = 500_000;

    private final Path file;
    private final Sgd sgd;
    private final Hashing hashing;
    private final Publisher publisher;
    private final Checkpoint checkpoint;
    private CompletableFuture<Void> saving = CompletableFuture.completedFuture(null);

    /** Goes on from the file, if there is one. */
    ClickModel(Path file) throws IOException {
        this.file = file;
        sgd = Files.exists(file) ? Sgd.load(file) : untrained();
        hashing = sgd.hashing().orElseThrow();
        publisher = sgd.publisher();
        checkpoint = sgd.checkpoint();
        sgd.warmUp();
    }

    private static Sgd untrained() {
        return Sgd.builder(new Hashing(1 << 20, 0))
                .stepSize(StepSize.constant(0.2))
                .adaptive(true)
                .l1(3e-6)
                .average(Average.linear())
                .build();
    }

    /** Each thread needs its own. */
    Hasher newHasher() {
        return new Hasher(hashing);
    }

    private static Row features(Impression shown, Hasher hasher) {
        hasher.clear();
        hasher.addCategory("site", shown.site);
        hasher.addId("user", shown.user);
        hasher.addNumber("depth", shown.depth);
        hasher.addCross(hasher.addCategory("advert", shown.advert), hasher.addCategory("device", shown.device));
        return hasher.row();
    }

    /** Returns the chance of a click. For any thread. */
    double serve(Impression shown, Hasher hasher) {
        return publisher.probability(features(shown, hasher));
    }

    /** Writes the chance of a click on each of many adverts in one place. For any thread. */
    void rank(Impression shown, String[] adverts, Hasher hasher, double[] chances) {
        hasher.clear();
        hasher.addCategory("site", shown.site);
        hasher.addId("user", shown.user);
        hasher.addNumber("depth", shown.depth);
        int device = hasher.addCategory("device", shown.device);
        hasher.mark();
        for (String advert : adverts) {
            hasher.addCross(hasher.addCategory("advert", advert), device);
            hasher.addCandidate();
        }
        publisher.probabilitiesInto(hasher.candidates(), chances);
    }

    /** Returns the mean loss of the predictions that came before each step. That is progressive validation: it holds no row out. */
    double learn(int events) throws IOException {
        Random random = new Random(sgd.steps());
        Impression shown = new Impression();
        Hasher hasher = newHasher();
        Loss logistic = Loss.logistic();
        double losses = 0;
        for (int event = 0; event < events; event++) {
            double label = shown.draw(random).clicked ? 1 : -1;
            losses += logistic.value(
                    label, sgd.predictThenStep(features(shown, hasher).label(label)));
            if (sgd.steps() % EVENTS_A_SNAPSHOT == 0) {
                publisher.refresh(); // the next 256 steps each copy a little
            }
            if (sgd.steps() % EVENTS_A_CHECKPOINT == 0 && checkpoint.retake()) {
                saving = saving.thenRunAsync(this::saveCheckpoint);
            }
        }
        publisher.finishRefresh();
        saving.join();
        sgd.save(file);
        return losses / events;
    }

    private void saveCheckpoint() {
        try {
            checkpoint.save(file);
        } catch (IOException e) {
            System.err.println("no checkpoint this time: " + e.getMessage());
        }
    }

    /** Learns from three million impressions, and keeps its state in the file that is named, or else in a temporary one. */
    public static void main(String[] arguments) throws IOException {
        Path file = arguments.length > 0
                ? Path.of(arguments[0])
                : Files.createTempDirectory("clicks").resolve("model");
        ClickModel clicks = new ClickModel(file);
        Thread server = new Thread(() -> {
            Hasher hasher = clicks.newHasher();
            while (true) {
                System.out.printf(
                        "step %,d: chance %.3f%n", clicks.publisher.steps(), clicks.serve(new Impression(), hasher));
                LockSupport.parkNanos(200_000_000);
            }
        });
        server.setDaemon(true);
        server.start();
        double loss = clicks.learn(3_000_000);
        System.out.printf(
                "loss %.4f with %,d weights; saved in %s%n",
                loss, clicks.publisher.model().nonZeros(), file);
    }
}
