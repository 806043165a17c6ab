package dev.lockstep.internal.train;

import java.util.List;
import java.util.SortedMap;

/**
 * Standard errors, in the rows' own units.
 *
 * @param ofColumns for each column in use; NaN where there is none
 * @param notes why some have none
 */
public record Errors(SortedMap<Integer, Double> ofColumns, double ofIntercept, List<String> notes) {
    public double of(int column) {
        return ofColumns.getOrDefault(column, Double.NaN);
    }
}
