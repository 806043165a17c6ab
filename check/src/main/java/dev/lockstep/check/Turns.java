package dev.lockstep.check;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/** The check's end of the {@link Turnstile}s in one run of JMH, whose forks come one after another. */
final class Turns implements AutoCloseable {
    private static final int POLL_MILLISECONDS = 20;

    private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));

    /** The fork that is waiting for its turn, if any is. */
    private @Nullable Socket waiting;

    Turns() throws IOException {
        server.setSoTimeout(POLL_MILLISECONDS);
    }

    /** The value for JMH's {@code -prof}. */
    String profiler() {
        return Profilers.TURNSTILE + ":" + server.getLocalPort();
    }

    /** Lets a waiting fork run one iteration. Returns true once a fork waits again, or false once JMH has ended. */
    boolean advance(Process jmh) throws IOException {
        if (waiting != null && !comesBack(waiting, true)) {
            waiting.close();
            waiting = null;
        }
        while (waiting == null && jmh.isAlive()) {
            try {
                Socket next = server.accept();
                next.setTcpNoDelay(true);
                if (comesBack(next, false)) {
                    waiting = next;
                } else {
                    next.close();
                }
            } catch (SocketTimeoutException notYet) {
                // Only a look at the process can tell a slow start from an end.
            }
        }
        return waiting != null;
    }

    private static boolean comesBack(Socket fork, boolean release) {
        try {
            if (release) {
                fork.getOutputStream().write(0);
            }
            return fork.getInputStream().read() >= 0;
        } catch (IOException ended) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        try (server) {
            if (waiting != null) {
                waiting.close();
            }
        }
    }
}
