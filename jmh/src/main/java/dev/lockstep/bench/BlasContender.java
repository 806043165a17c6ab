package dev.lockstep.bench;

import dev.ludovic.netlib.blas.BLAS;
import dev.ludovic.netlib.blas.JavaBLAS;
import dev.ludovic.netlib.blas.NativeBLAS;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;

/** dot + axpy + axpy on a netlib back end. Netlib falls back in silence, so each factory checks what it got. */
final class BlasContender extends LazyContender {
    private final BLAS blas;

    BlasContender(Workload work, BLAS blas) {
        super(work);
        this.blas = blas;
    }

    static BLAS vector() {
        BLAS blas = JavaBLAS.getInstance();
        if (!blas.getClass().getSimpleName().equals("VectorBLAS")) {
            throw new IllegalStateException("netlib fell back to " + blas + "; add the module jdk.incubator.vector");
        }
        return blas;
    }

    static BLAS openBlas() {
        String cure = "install OpenBLAS as libblas.so.3 (Debian: apt-get install libopenblas0-pthread)";
        Path mapped = Path.of("/proc/self/maps");
        try {
            BLAS blas = NativeBLAS.getInstance();
            if (Files.exists(mapped) && !Files.readString(mapped).contains("openblas")) {
                throw new UnsupportedOperationException("libblas.so.3 is another BLAS");
            }
            return blas;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (RuntimeException e) {
            throw new IllegalStateException(cure, e);
        }
    }

    /** Netlib offers no public way to ask for this back end. */
    static BLAS f2j() {
        try {
            Method factory = Class.forName("dev.ludovic.netlib.blas.F2jBLAS").getDeclaredMethod("getInstance");
            factory.setAccessible(true);
            return (BLAS) factory.invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this netlib has no F2jBLAS", e);
        }
    }

    @Override
    double dot(int from, int to) {
        return isFloat ? blas.sdot(features, floatX, from, 1, floatV, 0, 1) : blas.ddot(features, x, from, 1, v, 0, 1);
    }

    @Override
    double dotU(int from, int to) {
        return blas.ddot(features, x, from, 1, u, 0, 1);
    }

    @Override
    void update(int from, int to, double c, double e) {
        if (isFloat) {
            blas.saxpy(features, (float) c, floatX, from, 1, floatV, 0, 1);
            blas.saxpy(features, (float) e, floatX, from, 1, floatU, 0, 1);
        } else {
            blas.daxpy(features, c, x, from, 1, v, 0, 1);
            blas.daxpy(features, e, x, from, 1, u, 0, 1);
        }
    }
}
