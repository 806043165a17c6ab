package dev.lockstep.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;

/** Holds a fork before each iteration until {@link Turns} lets it go. {@link Profilers} says how it reaches a fork. */
public final class Turnstile implements InternalProfiler {
    private final int port;
    private @Nullable Socket link;

    /** JMH also makes one in its own process, which runs no iteration and so must not connect. */
    public Turnstile(String port) {
        this.port = Integer.parseInt(port);
    }

    @Override
    public String getDescription() {
        return "takes turns with another fork";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        try {
            if (link == null) {
                link = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
                link.setTcpNoDelay(true);
            }
            link.getOutputStream().write(0);
            if (link.getInputStream().read() < 0) {
                throw new IOException("the check has ended");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    @SuppressWarnings("rawtypes") // JMH's signature.
    public Collection<? extends Result> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        return List.of();
    }
}
