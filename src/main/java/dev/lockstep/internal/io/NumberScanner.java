package dev.lockstep.internal.io;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;

/** Finds a decimal number's end and its value in one pass. The text must end in something that is no digit. */
final class NumberScanner {
    private static final int EXACT_DIGITS = 15;
    private static final double[] POWERS_OF_TEN = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
    };

    /** Where the last number ended. */
    int end;

    /** Returns the number at {@code start}, correctly rounded, or NaN if none is there. */
    double scan(byte[] text, int start) {
        int at = start;
        boolean negative = text[at] == '-';
        at += negative || text[at] == '+' ? 1 : 0;
        int first = at;
        long digits = 0;
        for (; isDigit(text[at]); at++) {
            digits = 10 * digits + (text[at] - '0');
        }
        int count = at - first;
        int decimals = 0;
        if (text[at] == '.') {
            for (first = ++at; isDigit(text[at]); at++) {
                digits = 10 * digits + (text[at] - '0');
            }
            decimals = at - first;
            count += decimals;
        }
        end = at;
        if (count == 0) {
            return Double.NaN;
        }
        if (count > EXACT_DIGITS || (text[at] | 0x20) == 'e') {
            return scanLong(text, start);
        }
        // Both operands are exact, so the quotient is rounded only once.
        return (double) (negative ? -digits : digits) / POWERS_OF_TEN[decimals];
    }

    private double scanLong(byte[] text, int start) {
        if ((text[end] | 0x20) == 'e') {
            end += text[end + 1] == '-' || text[end + 1] == '+' ? 2 : 1;
            if (!isDigit(text[end])) {
                return Double.NaN;
            }
            while (isDigit(text[end])) {
                end++;
            }
        }
        return JavaDoubleParser.parseDouble(text, start, end - start);
    }

    static boolean isDigit(byte b) {
        return (char) (b - '0') < 10;
    }
}
