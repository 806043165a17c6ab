package dev.lockstep.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;

/** The punctuation of LIBSVM text, and the error messages for a bad token. Every line must end in a line break. */
final class LibSvmText {
    private static final int MAX_QUOTED_BYTES = 60;
    private static final String TABLE =
            "this looks like CSV or another table; LIBSVM rows are 'label index:value index:value ...'";

    private LibSvmText() {}

    static boolean endsLine(byte b) {
        return b == '\n' || b == '\r' || b == '#';
    }

    static boolean endsToken(byte b) {
        return b == ' ' || b == '\t' || endsLine(b);
    }

    static int skipBlanks(byte[] text, int at) {
        while (text[at] == ' ' || text[at] == '\t') {
            at++;
        }
        return at;
    }

    /** Any line may have one, because files get concatenated. */
    static int skipByteOrderMark(byte[] text, int at) {
        return text[at] == (byte) 0xEF && text[at + 1] == (byte) 0xBB && text[at + 2] == (byte) 0xBF ? at + 3 : at;
    }

    static int skipQueryId(byte[] text, int at) {
        boolean query = text[at] == 'q' && text[at + 1] == 'i' && text[at + 2] == 'd' && text[at + 3] == ':';
        if (!query) {
            return at;
        }
        int id = skipBlanks(text, at + 4);
        return id > at + 4 && startsWithEntry(text, id) ? id : skipBlanks(text, tokenEnd(text, id));
    }

    static boolean startsWithEntry(byte[] text, int at) {
        while (!endsToken(text[at]) && text[at] != ':' && text[at] != ',') {
            at++;
        }
        return text[at] == ':';
    }

    static String decode(byte[] text, int from, int to) {
        return new String(text, from, to - from, UTF_8);
    }

    static String explainLabel(byte[] text, int start) {
        String token = token(text, start);
        if (token.chars().anyMatch(c -> c == '\uFFFD' || Character.isISOControl(c))) {
            return "this is not plain text in ASCII or UTF-8; decompress the file, or save it as UTF-8";
        }
        if (token.contains(":") && !token.contains(",") && !token.contains(";")) {
            return "the label is missing: the line starts with " + quote(token) + ifWeighted(text, start);
        }
        if (token.matches("[-+\\d.]+(,[-+\\d.]+)+") && restOfLineHasColon(text, tokenEnd(text, start))) {
            return quote(token) + " is a multi-label row; each row needs exactly one label";
        }
        if (token.contains(",") || token.contains(";")) {
            return TABLE;
        }
        return "the label " + explainNumber(token);
    }

    /** XGBoost's form of a row's weight looks like an entry. */
    static String ifWeighted(byte[] text, int start) {
        return token(text, start).matches("[-+]?[\\d.]+:[\\d.][-+\\d.eE]*")
                ? "; if the first item is label:weight, remove the weight, which only --class-weight and Rows.withWeights take"
                : "";
    }

    static String explainEntry(byte[] text, int start, int maxIndex) {
        String token = token(text, start);
        int colon = token.indexOf(':');
        if (colon < 0 && !restOfLineHasColon(text, start) && nextLineHasColon(text, start)) {
            return quote(token)
                    + " is not index:value; if this line is a header, such as the numbers of rows and features, remove it";
        }
        if (colon < 0) {
            return quote(token) + " is not index:value" + (restOfLineHasColon(text, start) ? "" : "; " + TABLE);
        }
        String index = token.substring(0, colon);
        if (index.matches("-\\d+")) {
            return "index " + index + " is negative";
        }
        if (!index.matches("\\d+")) {
            return "the index in " + quote(token) + " is not a whole number";
        }
        if (new BigInteger(index).compareTo(BigInteger.valueOf(maxIndex)) > 0) {
            return "index " + index + " is above the limit of " + maxIndex
                    + " features; if it is real, raise --features or maxIndex";
        }
        String value = token(text, skipBlanks(text, start + colon + 1));
        boolean missing = value.isEmpty() || (colon + 1 == token.length() && value.contains(":"));
        return "at index " + index + ", the value " + (missing ? "is missing" : explainNumber(value));
    }

    private static String explainNumber(String token) {
        if (token.matches("(?i)[-+]?(nan|inf|infinity|[\\d.]+e\\+?\\d{3,})")) {
            return quote(token) + " is NaN or infinite; numbers must be finite";
        }
        return quote(token) + " is not a number" + (token.contains(",") ? "; write decimals with a point" : "");
    }

    private static boolean restOfLineHasColon(byte[] text, int at) {
        while (!endsLine(text[at]) && text[at] != ':') {
            at++;
        }
        return text[at] == ':';
    }

    private static boolean nextLineHasColon(byte[] text, int at) {
        while (text[at] != '\n' && text[at] != '\r') {
            at++;
        }
        while (at < text.length && (text[at] == '\n' || text[at] == '\r')) {
            at++;
        }
        while (at < text.length && !endsLine(text[at]) && text[at] != ':') {
            at++;
        }
        return at < text.length && text[at] == ':';
    }

    private static int tokenEnd(byte[] text, int at) {
        while (!endsToken(text[at])) {
            at++;
        }
        return at;
    }

    private static String token(byte[] text, int start) {
        return decode(text, start, Math.min(tokenEnd(text, start), start + MAX_QUOTED_BYTES));
    }

    /** Quotes a token, and escapes all but printable ASCII, since the rest may be invisible or control a terminal. */
    private static String quote(String token) {
        StringBuilder quoted = new StringBuilder("'");
        token.codePoints().forEach(c -> quoted.append(c >= ' ' && c <= '~' ? (char) c : String.format("<U+%04X>", c)));
        return quoted.append('\'').toString();
    }
}
