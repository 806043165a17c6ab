package dev.lockstep.bench;

import dev.lockstep.sgd.LinearModel;
import java.util.Arrays;
import org.tribuo.classification.sgd.objectives.LogMulticlass;
import org.tribuo.math.LinearParameters;
import org.tribuo.math.la.DenseMatrix;
import org.tribuo.math.la.DenseVector;
import org.tribuo.math.la.Tensor;
import org.tribuo.math.optimisers.ParameterAveraging;
import org.tribuo.math.optimisers.SGD;

/**
 * The inner loop of Tribuo's {@code LinearSGDTrainer} with {@code ParameterAveraging}, spared the trainer's conversion
 * of the data set. A softmax over two classes at half the step is logistic regression on the difference of its rows.
 */
final class TribuoContender implements Contender {
    private final Workload work;
    private final DenseVector[] rows;
    private final LinearParameters parameters;
    private final LogMulticlass objective = new LogMulticlass();
    private final ParameterAveraging optimiser;

    TribuoContender(Workload work) {
        this.work = work;
        int features = work.cell.features();
        rows = new DenseVector[work.rows.size()];
        Arrays.setAll(rows, i -> {
            double[] row = new double[features + 1];
            System.arraycopy(work.rows.doubleValues(), i * features, row, 0, features);
            row[features] = 1;
            return DenseVector.createDenseVector(row);
        });
        parameters = new LinearParameters(features + 1, 2);
        optimiser = new ParameterAveraging(SGD.getSimpleSGD(work.step / 2));
        optimiser.initialise(parameters);
    }

    @Override
    public void pass() {
        double[] labels = work.labels();
        for (int i = 0; i < rows.length; i++) {
            var loss = objective.lossAndGradient(labels[i] > 0 ? 1 : 0, parameters.predict(rows[i]));
            parameters.update(optimiser.step(parameters.gradients(loss, rows[i]), 1));
        }
    }

    /** Ends the run. Tribuo leaves the last iterate out of its mean, so a step of zero goes first. */
    @Override
    public LinearModel estimate() {
        int features = work.cell.features();
        optimiser.step(new Tensor[] {new DenseMatrix(2, features + 1)}, 1);
        optimiser.finalise();
        DenseMatrix classes = parameters.getWeightMatrix();
        double[] weights = new double[features];
        Arrays.setAll(weights, j -> classes.get(1, j) - classes.get(0, j));
        return LinearModel.of(weights, classes.get(1, features) - classes.get(0, features));
    }
}
