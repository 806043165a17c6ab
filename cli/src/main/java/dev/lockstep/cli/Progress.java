package dev.lockstep.cli;

import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A bar on standard error while a task runs, if that is a terminal. It leaves no trace. */
final class Progress implements AutoCloseable {
    private static final int WIDTH = 78;

    /** Java cannot tell whether standard error alone is a terminal, so the launcher says. */
    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal needs JDK 22.
    private static final boolean TERMINAL =
            Boolean.parseBoolean(System.getProperty("lockstep.terminal", String.valueOf(System.console() != null)));

    private final @Nullable ProgressBar bar;

    /** A negative total is an unknown one. */
    private Progress(String task, long total, String unit, long unitSize) {
        bar = !TERMINAL
                ? null
                : new ProgressBarBuilder()
                        .setTaskName(task)
                        .setInitialMax(total)
                        .setUnit(unit, unitSize)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(200)
                        .setConsumer(new DelegatingProgressBarConsumer(line -> System.err.print("\r" + line), WIDTH))
                        .build();
    }

    static Progress ofBytes(String task, long total) {
        return new Progress(task, total, " MB", 1_000_000);
    }

    static Progress ofShare(String task) {
        return new Progress(task, 100, "", 1);
    }

    void addBytes(long bytes) {
        if (bar != null) {
            bar.stepBy(bytes);
        }
    }

    void setShare(double share) {
        if (bar != null) {
            bar.stepTo(Math.round(100 * share));
        }
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
            System.err.print("\r" + " ".repeat(WIDTH) + "\r");
        }
    }
}
