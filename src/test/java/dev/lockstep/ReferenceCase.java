package dev.lockstep;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One configuration with its rows, and answers computed at 60 digits. */
public record ReferenceCase(String name, Map<?, ?> fields, Map<?, ?> data) {
    /** The cases of a resource that have this rule, which must be so many. */
    public static Stream<ReferenceCase> of(String resource, String rule, int count) throws IOException {
        try (InputStream in = ReferenceCase.class.getResourceAsStream("/" + resource)) {
            Map<String, Object> file = JSON.std.mapFrom(in);
            List<?> all = (List<?>) file.get("cases");
            List<ReferenceCase> cases = IntStream.range(0, all.size())
                    .mapToObj(i ->
                            new ReferenceCase(resource + " " + i, (Map<?, ?>) all.get(i), (Map<?, ?>) file.get("data")))
                    .filter(one -> rule.equals(Objects.toString(one.fields.get("rule"), "plain")))
                    .toList();
            assertThat(cases).hasSize(count);
            return cases.stream();
        }
    }

    public Table table(String labels) {
        Table table = new Table(
                ((List<?>) data.get("x")).stream().map(ReferenceCase::numbers).toArray(double[][]::new),
                numbers(data.get(labels)),
                numbers(data.get("weights")));
        return (Boolean) fields.get("weighted") ? table : table.unweighted();
    }

    public Recipe recipe() {
        Recipe recipe = new Recipe();
        recipe.loss = (String) fields.get("loss");
        recipe.huberDelta = number("huberDelta");
        recipe.step = number("step");
        recipe.decay = number("decay");
        recipe.decayScale = number("decayScale");
        recipe.l2 = number("l2");
        recipe.l1 = fields.containsKey("l1") ? number("l1") : 0;
        recipe.adaptive = Boolean.TRUE.equals(fields.get("adaptive"));
        recipe.momentumStep = fields.containsKey("momentumStep") ? number("momentumStep") : 0;
        recipe.intercept = (Boolean) fields.get("intercept");
        recipe.average = (String) fields.get("average");
        recipe.forget = number("forget");
        recipe.averageFrom = (long) number("averageFrom");
        return recipe;
    }

    /** The weights of this name, with their intercept appended. */
    public double[] answer(String key) {
        return Table.flat(numbers(fields.get(key)), number(key + "Intercept"));
    }

    /** The same for one class of many. */
    public double[] answer(String key, int output) {
        return Table.flat(
                numbers(((List<?>) fields.get(key)).get(output)), numbers(fields.get(key + "Intercept"))[output]);
    }

    public double number(String key) {
        return fields.get(key) instanceof Number number ? number.doubleValue() : Double.NaN;
    }

    private static double[] numbers(Object list) {
        return ((List<?>) list)
                .stream().mapToDouble(n -> ((Number) n).doubleValue()).toArray();
    }

    @Override
    public String toString() {
        return name;
    }
}
