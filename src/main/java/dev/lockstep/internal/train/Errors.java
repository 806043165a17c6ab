package dev.lockstep.internal.train;

import java.util.List;
import java.util.SortedMap;

/**
 * Standard errors, in the original units of the columns.
 *
 * @param ofColumns the error for each column in use; NaN where there is none
 * @param notes the reasons for any missing errors
 */
public record Errors(SortedMap<Integer, Double> ofColumns, double ofIntercept, List<String> notes) {
    public double of(int column) {
        return ofColumns.getOrDefault(column, Double.NaN);
    }
}
