package dev.lockstep.internal.io;

import static dev.lockstep.internal.io.LibSvmText.endsLine;
import static dev.lockstep.internal.io.LibSvmText.endsToken;
import static dev.lockstep.internal.io.LibSvmText.skipBlanks;
import static dev.lockstep.internal.io.NumberScanner.isDigit;

import dev.lockstep.data.LibSvm;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowStore;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.List;

/** Turns runs of whole LIBSVM lines into sparse rows. It only detects faults; {@link LibSvmText} describes them. */
public final class LibSvmParser {
    /** The most distinct labels that a run lists. */
    public static final int MAX_LABELS = 256;

    private final int maxIndex;
    private final boolean needsLabels;
    private final NumberScanner numbers = new NumberScanner();
    private final List<LibSvm.Label> distinctLabels = new ArrayList<>();
    private int line;
    private int features;

    private final RowStore rows = new RowStore();

    /**
     * What one run held. Its lines count from 0, so that runs can be parsed in any order.
     *
     * @param lines the lines that were read, which is the number of the faulty one if there is a fault
     * @param fault its cause, or empty
     */
    public record Parsed(Block rows, int lines, List<LibSvm.Label> labels, String fault) {}

    public LibSvmParser(int maxIndex, boolean needsLabels) {
        this.needsLabels = needsLabels;
        this.maxIndex = maxIndex;
    }

    public Parsed parse(byte[] text, int end) {
        features = line = 0;
        distinctLabels.clear();
        String fault = "";
        try {
            parseLines(text, end);
        } catch (ParseException e) {
            fault = String.valueOf(e.getMessage());
        }
        return new Parsed(rows.toBlock(features), line, List.copyOf(distinctLabels), fault);
    }

    private void parseLines(byte[] text, int end) throws ParseException {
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
    private int parseRow(byte[] text, int start) throws ParseException {
        if (!needsLabels && LibSvmText.startsWithEntry(text, start)) {
            int at = parseUnlabelled(text, start);
            rows.endRow(Double.NaN, 1);
            return at;
        }
        // Adding zero makes -0 and 0 one label.
        double label = numbers.scan(text, start) + 0.0;
        if (!Double.isFinite(label) || !endsToken(text[numbers.end])) {
            throw new ParseException(LibSvmText.explainLabel(text, start), line);
        }
        noteLabel(label, text, start);
        int at = parseEntries(text, LibSvmText.skipQueryId(text, skipBlanks(text, numbers.end)));
        rows.endRow(label, 1);
        return at;
    }

    private int parseEntries(byte[] text, int at) throws ParseException {
        long previous = -1;
        boolean ascending = true;
        while (!endsLine(text[at])) {
            int start = at;
            long index = 0;
            for (; isDigit(text[at]) && index <= maxIndex; at++) {
                index = 10 * index + (text[at] - '0');
            }
            // LIBLINEAR lets blanks follow the colon, and some published files have them.
            double value = at > start && index <= maxIndex && text[at] == ':'
                    ? numbers.scan(text, skipBlanks(text, at + 1))
                    : Double.NaN;
            if (!Double.isFinite(value) || !endsToken(text[numbers.end])) {
                throw new ParseException(LibSvmText.explainEntry(text, start, maxIndex), line);
            }
            rows.add((int) index, value);
            ascending &= index > previous;
            previous = index;
            at = skipBlanks(text, numbers.end);
        }
        int repeated = ascending ? -1 : rows.sortRow();
        if (repeated >= 0) {
            throw new ParseException("index " + repeated + " is repeated", line);
        }
        features = Math.max(features, rows.columnsOfOpenRow());
        return at;
    }

    private int parseUnlabelled(byte[] text, int start) throws ParseException {
        try {
            return parseEntries(text, LibSvmText.skipQueryId(text, start));
        } catch (ParseException e) {
            throw new ParseException(e.getMessage() + LibSvmText.ifWeighted(text, start), line);
        }
    }

    private void noteLabel(double label, byte[] text, int start) {
        boolean known = distinctLabels.size() == MAX_LABELS;
        for (int i = 0; !known && i < distinctLabels.size(); i++) {
            known = distinctLabels.get(i).value() == label;
        }
        if (!known) {
            distinctLabels.add(new LibSvm.Label(label, LibSvmText.decode(text, start, numbers.end), line));
        }
    }
}
