package dev.lockstep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.SoftmaxModel;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.DoubleBuffer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A container's pooled thread outlives each deployment. */
@Tag("once")
class ClassLoaderTest {
    /** Takes every way that keeps scratch space for the thread. */
    public static final class Service implements Runnable {
        @Override
        public void run() {
            Rows rows = Rows.dense(DoubleBuffer.allocate(8), 2, new double[4]);
            LinearModel model = LinearModel.of(new double[] {1, 2}, 0);
            model.predictInto(rows, new double[4]);
            SoftmaxModel.of(List.of(model, model)).scoresInto(rows, new double[8]);
            RbfMap.of(2, 8, 1, 0).mapInto(new double[2], new double[8]);
        }
    }

    private static WeakReference<ClassLoader> deploy() throws Exception {
        URL[] path = {location(Rows.class), location(Service.class)};
        try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            ((Runnable) loader.loadClass(Service.class.getName())
                            .getConstructor()
                            .newInstance())
                    .run();
            return new WeakReference<>(loader);
        }
    }

    private static URL location(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    @Test
    void aThreadThatHasUsedTheLibraryDoesNotKeepItsLoader() throws Exception {
        WeakReference<ClassLoader> loader = deploy();
        // The compiler holds a class while it works on it.
        for (int attempt = 0; attempt < 100 && loader.get() != null; attempt++) {
            System.gc();
            Thread.sleep(100);
        }
        assertThat(loader.get()).isNull();
    }
}
