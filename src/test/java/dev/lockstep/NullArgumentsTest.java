package dev.lockstep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Metrics;
import dev.lockstep.fit.Trainer;
import dev.lockstep.kernel.DoubleKernels;
import dev.lockstep.kernel.FloatKernels;
import dev.lockstep.kernel.StepKernel;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.Checkpoint;
import dev.lockstep.sgd.Hasher;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Publisher;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import dev.lockstep.sgd.SoftmaxModel;
import dev.lockstep.sgd.SoftmaxPublisher;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Calls every public method with each of its references null in turn. */
@Tag("once")
class NullArgumentsTest {
    @Test
    void eachNullIsRefusedByName(@TempDir Path folder) throws IOException {
        Rows rows = Rows.dense(new double[] {1, -1}, 1, new double[] {1, -1});
        Sgd sgd = Sgd.builder(1).stepSize(StepSize.constant(0.1)).build();
        Fit fit = Trainer.logistic().step(0.1).train(rows);
        Softmax softmax = Sgd.builder(1).stepSize(StepSize.constant(0.1)).buildSoftmax(2);
        Path file = folder.resolve("model");
        sgd.save(file);
        List<Object> samples = List.of(
                rows,
                sgd,
                fit,
                file,
                sgd.model(),
                sgd.publisher(),
                softmax,
                softmax.model(),
                softmax.publisher(),
                new Hasher(new Hashing(1, 0)).candidates(),
                sgd.checkpoint(),
                RbfMap.of(1, 1, 1, 0),
                new Hasher(new Hashing(1, 0)),
                fit.evaluate(rows),
                Loss.logistic(),
                Average.uniform(),
                StepSize.constant(1),
                Sgd.builder(1),
                StepKernel.builder(1),
                Trainer.logistic(),
                new Row().dense(new double[1], 0, 1).label(1),
                Precision.DOUBLE,
                dev.lockstep.data.Order.GIVEN,
                Sgd.builder(1).buildBank(List.of(new Chain(StepSize.constant(1), 0))),
                sgd.toBytes(),
                "logistic",
                new double[1][1],
                new float[1][1],
                IntBuffer.allocate(1),
                DoubleBuffer.allocate(1),
                FloatBuffer.allocate(1),
                List.of(),
                new java.io.ByteArrayInputStream(sgd.toBytes()),
                (Executor) Runnable::run);
        int calls = 0;
        for (Class<?> type : List.of(
                Rows.class,
                LibSvm.class,
                Sgd.class,
                Sgd.Builder.class,
                Bank.class,
                Softmax.class,
                SoftmaxModel.class,
                Row.class,
                Hasher.class,
                RbfMap.class,
                Publisher.class,
                SoftmaxPublisher.class,
                Checkpoint.class,
                LinearModel.class,
                Loss.class,
                Trainer.class,
                Fit.class,
                Metrics.class,
                StepKernel.class,
                StepKernel.Builder.class,
                DoubleKernels.class,
                FloatKernels.class)) {
            for (Method method : type.getMethods()) {
                Class<?>[] types = method.getParameterTypes();
                for (int i = 0; i < types.length; i++) {
                    if (!types[i].isPrimitive() && !takesNull(method, types[i])) {
                        Object[] arguments = arguments(method, samples);
                        arguments[i] = null;
                        Throwable thrown = catchThrowable(() -> method.invoke(
                                type == StepKernel.class ? kernelFor(types) : sample(type, samples), arguments));
                        assertThat(thrown)
                                .as("%s, argument %d", method, i)
                                .cause()
                                .isInstanceOf(NullPointerException.class)
                                .hasMessageMatching("\\w+ is null; it must be given");
                        calls++;
                    }
                }
            }
        }
        assertThat(calls).isGreaterThan(100);
    }

    private static StepKernel kernelFor(Class<?>[] parameters) {
        return new Recipe().kernel(0, List.of(parameters).contains(int[].class));
    }

    /** A null loss loads the stored one, and a reader without an executor or a name still reads. */
    private static boolean takesNull(Method method, Class<?> type) {
        return method.getName().equals("equals")
                || (type == Loss.class && method.getName().matches("load|fromBytes"))
                || (method.getDeclaringClass() == LibSvm.class && (type == Executor.class || type == String.class));
    }

    /** Those of Rows.sparse have one more offset than labels. */
    private static Object[] arguments(Method method, List<Object> samples) {
        Object[] arguments = Arrays.stream(method.getParameterTypes())
                .map(type -> sample(type, samples))
                .toArray();
        if (method.getDeclaringClass() == Rows.class && method.getName().equals("sparse")) {
            arguments[0] = new int[2];
        }
        if (method.getDeclaringClass() == StepKernel.class) {
            arguments[0] = new double[16];
        }
        return arguments;
    }

    private static Object sample(Class<?> type, List<Object> samples) {
        if (type.isPrimitive()) {
            return java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(type, 1), 0);
        }
        return samples.stream()
                .filter(type::isInstance)
                .findFirst()
                .orElse(type.isArray() ? java.lang.reflect.Array.newInstance(type.getComponentType(), 1) : null);
    }
}
