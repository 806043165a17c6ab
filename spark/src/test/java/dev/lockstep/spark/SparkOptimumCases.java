package dev.lockstep.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.regression.LinearRegression;
import org.apache.spark.ml.regression.LinearRegressionModel;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The same params, set by name, must give the coefficients of Spark's own estimators. */
abstract class SparkOptimumCases {
    /** This bounds the effect of each coefficient's error on a score, as a share of the scores' usual size. */
    private static final double TOLERANCE = 2e-4;

    private static final Dataset<Row> VALUES = Tables.values(), TWO = Tables.classes(2), THREE = Tables.classes(3);

    /** Half of the cases have weights, such that each pair of settings occurs with and without them. */
    private static List<Map<String, Object>> grid(double[]... penalties) {
        List<Map<String, Object>> cases = new ArrayList<>();
        for (int p = 0; p < penalties.length; p++) {
            for (int flags = 0; flags < 4; flags++) {
                cases.add(Map.of(
                        "regParam",
                        penalties[p][0],
                        "elasticNetParam",
                        penalties[p][1],
                        "standardization",
                        flags < 2,
                        "fitIntercept",
                        flags % 2 == 0,
                        "weightCol",
                        (p + Integer.bitCount(flags)) % 2 == 0 ? "w" : ""));
            }
        }
        return cases;
    }

    private static List<Map<String, Object>> everyPenalty(double size) {
        return grid(new double[] {size, 0}, new double[] {size, 1}, new double[] {size, 0.4}, new double[] {0, 0});
    }

    static List<Map<String, Object>> regressions() {
        return everyPenalty(6);
    }

    static List<Map<String, Object>> classifications() {
        return everyPenalty(0.04);
    }

    static List<Map<String, Object>> ridges() {
        return grid(new double[] {0.04, 0});
    }

    static Stream<Map<String, Object>> hubers() {
        return Stream.of(
                Map.of("loss", "huber", "epsilon", 2.0, "regParam", 0.003, "weightCol", "w"),
                Map.of("loss", "huber", "regParam", 0.003, "standardization", false, "fitIntercept", false));
    }

    private static <T extends Params> T with(Map<String, Object> params, T stage) {
        params.forEach(stage::set);
        return stage;
    }

    /** Two shards make the column statistics go through a merge. */
    private static LockstepRegressor regressor(Map<String, Object> params) {
        return with(params, new LockstepRegressor().setNumShards(2));
    }

    private static LinearRegression sparksRegressor(Map<String, Object> params) {
        return with(params, new LinearRegression().setTol(1e-14).setMaxIter(1000));
    }

    private static void assertSame(Vector ours, double ourIntercept, Vector sparks, double intercept, double unit) {
        for (int j = 0; j < Tables.SIZES.length; j++) {
            assertThat(ours.apply(j))
                    .as("coefficient %d of %s beside %s", j, ours, sparks)
                    .isCloseTo(sparks.apply(j), within(sparks.apply(j) == 0 ? 0 : TOLERANCE * unit / Tables.SIZES[j]));
        }
        assertThat(ourIntercept).isCloseTo(intercept, within(TOLERANCE * unit));
    }

    private static void assertSameRegression(Map<String, Object> params, Dataset<Row> data) {
        LockstepRegressionModel ours = regressor(params).fit(data);
        LinearRegressionModel sparks = sparksRegressor(params).fit(data);
        assertSame(ours.coefficients(), ours.intercept(), sparks.coefficients(), sparks.intercept(), 50);
    }

    private static void assertSameClassification(Map<String, Object> params, Dataset<Row> data) {
        LockstepClassificationModel ours =
                with(params, new LockstepClassifier().setNumShards(2)).fit(data);
        LogisticRegressionModel sparks = with(
                        params, new LogisticRegression().setTol(1e-10).setMaxIter(1000))
                .fit(data);
        assertThat(ours.interceptVector().size())
                .isEqualTo(sparks.interceptVector().size());
        for (int c = 0; c < ours.interceptVector().size(); c++) {
            assertSame(
                    ours.coefficientMatrix().rowIter().toList().apply(c),
                    ours.interceptVector().apply(c),
                    sparks.coefficientMatrix().rowIter().toList().apply(c),
                    sparks.interceptVector().apply(c),
                    1);
        }
    }

    @ParameterizedTest
    @MethodSource("regressions")
    void leastSquares(Map<String, Object> params) {
        assertSameRegression(params, VALUES);
    }

    @ParameterizedTest
    @MethodSource("classifications")
    void logisticRegression(Map<String, Object> params) {
        assertSameClassification(params, TWO);
    }

    @ParameterizedTest
    @MethodSource("ridges")
    void multinomialRegression(Map<String, Object> params) {
        assertSameClassification(params, THREE);
    }

    @ParameterizedTest
    @MethodSource("hubers")
    void huberEstimatesItsScale(Map<String, Object> params) {
        assertSameRegression(
                params,
                Tables.of((x, random) ->
                        50 * (Tables.score(x) + random.nextGaussian() + (random.nextInt(10) == 0 ? 20 : 0))));
    }

    /** The outliers set the first scale, which is a hundred times too large. */
    @Test
    void huberFindsItsScaleAmongManyOutliers() {
        assertSameRegression(
                Map.of("loss", "huber"),
                Tables.of((x, random) ->
                        50 * (Tables.score(x) + random.nextGaussian() + (random.nextInt(100) < 24 ? 300 : 0))));
    }

    /** The optimal scale is 0 here, which the search cannot reach. */
    @Test
    void huberRecoversAnExactLineAmongOutliers() {
        Dataset<Row> data = Tables.of((x, random) -> Tables.score(x) + (random.nextInt(20) == 0 ? 1e4 : 0));
        Vector x = data.head().getAs("features");
        assertThat(regressor(Map.of("loss", "huber")).fit(data).predict(x)).isCloseTo(Tables.score(x), within(1e-4));
    }

    @Test
    void theDefaultIsNoPenalty() {
        assertSameClassification(Map.of(), TWO);
    }

    @Test
    void theSquaredLossHasSparksNameAndItsEarlierOne() {
        LockstepRegressor regressor = regressor(Map.of("regParam", 6.0));
        assertThat(regressor.getOrDefault(regressor.loss())).isEqualTo("squaredError");
        assertThat(regressor.setLoss("squaredError").fit(VALUES).coefficients())
                .isEqualTo(regressor.setLoss("squared").fit(VALUES).coefficients());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> regressor.setLoss("absolute").fit(VALUES))
                .withMessageContaining("squaredError, huber or huber(DELTA)");
    }

    @Test
    void aConstantLabelIsTheInterceptOrElseTakesNoRidge() {
        Dataset<Row> data = Tables.of((x, random) -> 70);
        assertSameRegression(Map.of("regParam", 1.0), data);
        assertSameRegression(Map.of("fitIntercept", false), data);
        assertSameRegression(Map.of("fitIntercept", false, "regParam", 1.0), Tables.of((x, random) -> 0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> regressor(Map.of("fitIntercept", false, "regParam", 1.0))
                        .fit(data))
                .withMessageContaining("every label is 70");
    }

    @Test
    void aSingleClassWithoutAnInterceptIsTrained() {
        assertSameClassification(Map.of("fitIntercept", false, "regParam", 0.1), Tables.of((x, random) -> 1));
    }

    /** Past 4,096 features Spark changes its solver, and with it to sample deviations. */
    @Test
    void longVectorsFollowSparksOtherSolver() {
        List<Row> rows = VALUES.collectAsList().stream()
                .map(row -> {
                    var x = row.<Vector>getAs(2).toSparse();
                    return RowFactory.create(row.get(0), row.get(1), Vectors.sparse(4097, x.indices(), x.values()));
                })
                .toList();
        assertSameRegression(Map.of("regParam", 20.0, "elasticNetParam", 0.4), Local.frame(rows, 1));
    }

    /** Newton's method does not run on so many columns, so the promise is a bound on the objective. */
    @Test
    void wideSparseRowsComeCloseToSparksObjective() {
        Random random = new Random(7);
        double[] planted = random.doubles(2000, -1, 1).toArray();
        List<Row> rows = IntStream.range(0, 3000)
                .mapToObj(i -> {
                    double[] values = new double[planted.length];
                    random.doubles(20).forEach(u -> values[(int) Math.pow(planted.length, u)] = 1);
                    Vector x = Vectors.dense(values).toSparse();
                    double score = x.dot(Vectors.dense(planted)) + random.nextGaussian();
                    return RowFactory.create(score > 0 ? 1.0 : 0.0, 1.0, x);
                })
                .toList();
        double[] shares = new double[planted.length];
        rows.forEach(row ->
                IntStream.of(row.<Vector>getAs(2).toSparse().indices()).forEach(j -> shares[j] += 1.0 / rows.size()));
        Dataset<Row> data = Local.frame(rows, 2);
        for (double l1Share : new double[] {0, 0.5}) {
            Map<String, Object> params = Map.of("regParam", 0.02, "elasticNetParam", l1Share);
            LockstepClassificationModel ours =
                    with(params, new LockstepClassifier()).fit(data);
            double objective = 0;
            for (Row row : rows) {
                objective -= Math.log(ours.predictProbability(row.getAs(2)).apply((int) row.getDouble(0)));
            }
            objective /= rows.size();
            for (int j = 0; j < shares.length; j++) {
                double scaled = ours.coefficients().apply(j)
                        * Math.sqrt(shares[j] * (1 - shares[j]) * rows.size() / (rows.size() - 1));
                objective += 0.02 * (l1Share * Math.abs(scaled) + (1 - l1Share) * scaled * scaled / 2);
            }
            double[] history =
                    with(params, new LogisticRegression()).fit(data).summary().objectiveHistory();
            assertThat(objective / history[history.length - 1]).isBetween(0.9999, 1.005);
        }
    }

    @Test
    void maxIterIsALimitAndNotATarget() {
        assertThat(new LockstepClassifier().setMaxIter(500).fit(TWO).coefficients())
                .isEqualTo(new LockstepClassifier().fit(TWO).coefficients())
                .isNotEqualTo(new LockstepClassifier().setMaxIter(1).fit(TWO).coefficients());
    }
}
