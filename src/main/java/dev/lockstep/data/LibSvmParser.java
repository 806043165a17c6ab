package dev.lockstep.data;

import static dev.lockstep.data.LibSvmText.endsLine;
import static dev.lockstep.data.LibSvmText.endsToken;
import static dev.lockstep.data.LibSvmText.skipBlanks;
import static dev.lockstep.data.NumberScanner.isDigit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns runs of whole LIBSVM lines into sparse rows. It only notices faults; {@link LibSvmText} names them. */
final class LibSvmParser {

    private final int maxIndex;
    private final NumberScanner numbers = new NumberScanner();
    private final List<LibSvm.Label> distinctLabels = new ArrayList<>();
    private int line;
    private int features;

    private int[] offsets = new int[1024];
    private double[] labels = new double[1024];
    private int[] indices = new int[1024];
    private double[] values = new double[1024];
    private int rows;
    private int entries;

    /**
     * What one run held. Its lines count from 0, so that runs can be parsed in any order.
     *
     * @param lines the lines that were read, which is the number of the faulty one if there is a fault
     */
    record Parsed(
            Rows rows,
            int lines,
            List<LibSvm.Label> labels,
            @Nullable String fault) {}

    private static final class Fault extends Exception {
        private static final long serialVersionUID = 1;

        Fault(String cause) {
            super(cause);
        }
    }

    LibSvmParser(int maxIndex) {
        this.maxIndex = maxIndex;
    }

    Parsed parse(byte[] text, int end) {
        rows = entries = features = line = 0;
        distinctLabels.clear();
        String fault = null;
        try {
            parseLines(text, end);
        } catch (Fault e) {
            fault = e.getMessage();
        }
        Rows block = Rows.sparse(
                Arrays.copyOf(offsets, rows + 1),
                Arrays.copyOf(indices, entries),
                Arrays.copyOf(values, entries),
                features,
                Arrays.copyOf(labels, rows));
        return new Parsed(block, line, List.copyOf(distinctLabels), fault);
    }

    private void parseLines(byte[] text, int end) throws Fault {
        for (int at = 0; at < end; line++) {
            at = skipBlanks(text, LibSvmText.skipByteOrderMark(text, at));
            if (!endsLine(text[at])) {
                at = parseRow(text, at);
            }
            while (text[at] != '\n' && text[at] != '\r') {
                at++;
            }
            at += text[at] == '\r' && at + 1 < end && text[at + 1] == '\n' ? 2 : 1;
        }
    }

    /** Returns where the row's line break or comment starts. */
    private int parseRow(byte[] text, int start) throws Fault {
        // Adding zero makes -0 and 0 one label.
        double label = numbers.scan(text, start) + 0.0;
        if (!Double.isFinite(label) || !endsToken(text[numbers.end])) {
            throw new Fault(LibSvmText.explainLabel(text, start));
        }
        noteLabel(label, text, start);
        int first = entries;
        int at = parseEntries(text, LibSvmText.skipQueryId(text, skipBlanks(text, numbers.end)));
        if (entries > first) {
            features = Math.max(features, indices[entries - 1] + 1);
        }
        if (rows + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * offsets.length);
            labels = Arrays.copyOf(labels, offsets.length);
        }
        labels[rows++] = label;
        offsets[rows] = entries;
        return at;
    }

    private int parseEntries(byte[] text, int at) throws Fault {
        int first = entries;
        long previous = -1;
        boolean ascending = true;
        while (!endsLine(text[at])) {
            int start = at;
            long index = 0;
            for (; isDigit(text[at]) && index <= maxIndex; at++) {
                index = 10 * index + (text[at] - '0');
            }
            double value = at > start && index <= maxIndex && text[at] == ':' ? numbers.scan(text, at + 1) : Double.NaN;
            if (!Double.isFinite(value) || !endsToken(text[numbers.end])) {
                throw new Fault(LibSvmText.explainEntry(text, start, maxIndex));
            }
            if (entries == indices.length) {
                indices = Arrays.copyOf(indices, 2 * entries);
                values = Arrays.copyOf(values, 2 * entries);
            }
            indices[entries] = (int) index;
            values[entries++] = value;
            ascending &= index > previous;
            previous = index;
            at = skipBlanks(text, numbers.end);
        }
        if (!ascending) {
            sortEntries(first);
        }
        return at;
    }

    private void sortEntries(int first) throws Fault {
        double[] unsorted = Arrays.copyOfRange(values, first, entries);
        long[] keys = new long[unsorted.length];
        Arrays.setAll(keys, i -> (long) indices[first + i] << 32 | i);
        Arrays.sort(keys);
        for (int i = 0; i < keys.length; i++) {
            indices[first + i] = (int) (keys[i] >> 32);
            values[first + i] = unsorted[(int) keys[i]];
            if (i > 0 && indices[first + i] == indices[first + i - 1]) {
                throw new Fault("index " + indices[first + i] + " is repeated");
            }
        }
    }

    private void noteLabel(double label, byte[] text, int start) {
        int known = distinctLabels.size();
        if (known == LibSvm.MAX_LABELS) {
            return;
        }
        for (int i = 0; i < known; i++) {
            if (distinctLabels.get(i).value() == label) {
                return;
            }
        }
        distinctLabels.add(new LibSvm.Label(label, LibSvmText.decode(text, start, numbers.end), line));
    }
}
