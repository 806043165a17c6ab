package dev.lockstep.check;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Rows of text in aligned columns, which read well in a terminal and are also Markdown. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    public Table(List<String> headings) {
        add(headings);
    }

    public void add(List<String> cells) {
        rows.add(List.copyOf(cells));
    }

    /** Three significant digits, or all the whole ones. */
    public static String number(double value) {
        return String.format(Locale.ROOT, Math.abs(value) >= 99.95 ? "%,.0f" : "%.3g", value);
    }

    /** Empty when there is nothing under the headings. */
    @Override
    public String toString() {
        if (rows.size() == 1) {
            return "";
        }
        int[] widths = new int[rows.get(0).size()];
        Arrays.setAll(
                widths,
                column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow());
        List<List<String>> lines = new ArrayList<>(rows);
        lines.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
        StringBuilder text = new StringBuilder();
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                text.append("| ")
                        .append(line.get(column))
                        .append(" ".repeat(widths[column] + 1 - line.get(column).length()));
            }
            text.append("|\n");
        }
        return text.append('\n').toString();
    }
}
