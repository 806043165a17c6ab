package dev.lockstep.check;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The check's end of the {@link Turnstile}s in one run of JMH, whose forks come one after another. */
final class Turns implements AutoCloseable {
    /** By name, since the class cannot load without JMH, which the check's jar lacks. */
    private static final String TURNSTILE = "dev.lockstep.check.Turnstile";

    private static final int POLL_MILLISECONDS = 20;

    private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));

    /** The fork that stands at its turnstile, if any does. */
    private @Nullable Socket waiting;

    Turns() throws IOException {
        server.setSoTimeout(POLL_MILLISECONDS);
    }

    /** Makes a folder for JMH's class path. */
    static Path install(Path folder) throws IOException {
        String name = TURNSTILE.replace('.', '/') + ".class";
        try (InputStream bytes = Objects.requireNonNull(Turns.class.getResourceAsStream("/" + name))) {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.copy(bytes, folder.resolve(name));
        }
        return folder;
    }

    /** The value for JMH's {@code -prof}. */
    String profiler() {
        return TURNSTILE + ":" + server.getLocalPort();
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
