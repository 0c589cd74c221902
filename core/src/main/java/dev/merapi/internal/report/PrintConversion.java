package dev.merapi.internal.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One conversion of a printf format, with C's meaning. Java's formatter rounds ties up and has no precision for
 * integers, so it cannot stand in.
 *
 * @param precision or -1 if none is given
 * @param bits the width of the integers that it is given
 */
public record PrintConversion(String flags, int width, int precision, int lanes, String length, char letter, int bits)
        implements Maker {
    public static final Pattern SYNTAX = Pattern.compile(
            "%([-+ #0]{0,9}+)(\\d{0,3}+)(?:\\.(\\d{0,3}+))?(?:v(2|3|4|8|16))?(hh|hl|h|ll|l|)([diouxXfFeEgGaAcsp])");

    public static PrintConversion of(Matcher match) {
        return new PrintConversion(
                match.group(1),
                number(match.group(2), 0),
                number(match.group(3), -1),
                number(match.group(4), 1),
                match.group(5),
                match.group(6).charAt(0),
                Long.SIZE);
    }

    /** The same for integers of this width. */
    public PrintConversion withBits(int width) {
        return new PrintConversion(flags, this.width, precision, lanes, length, letter, width);
    }

    /** The text of a number, or of the lanes of a vector. */
    @Override
    public String make(@Nullable Object[] parts) {
        StringJoiner text = new StringJoiner(",");
        for (Object part : parts) {
            Number number = (Number) Objects.requireNonNull(part);
            text.add(isFloat() ? real(number.doubleValue()) : integer(number.longValue()));
        }
        return text.toString();
    }

    private static int number(@Nullable String digits, int absent) {
        return digits == null ? absent : Integer.parseInt("0" + digits);
    }

    public boolean isFloat() {
        return "fFeEgGaA".indexOf(letter) >= 0;
    }

    private boolean has(char flag) {
        return flags.indexOf(flag) >= 0;
    }

    public String text(String text) {
        return pad("", precision >= 0 && precision < text.length() ? text.substring(0, precision) : text, false);
    }

    private String integer(long raw) {
        if (letter == 'c') return pad("", String.valueOf((char) (raw & 0xFF)), false);
        int unused = 64 - Math.min(bits, length.equals("hh") ? 8 : length.equals("h") ? 16 : 64);
        boolean signed = letter == 'd' || letter == 'i';
        long value = signed ? (raw << unused) >> unused : (raw << unused) >>> unused;
        int radix = letter == 'o' ? 8 : signed || letter == 'u' ? 10 : 16;
        String digits =
                value == 0 && precision == 0 ? "" : Long.toUnsignedString(signed && value < 0 ? -value : value, radix);
        digits = "0".repeat(Math.max(0, precision - digits.length())) + digits;
        if (letter == 'o' && has('#') && !digits.startsWith("0")) digits = "0" + digits;
        boolean marked = letter == 'p' || (radix == 16 && has('#') && value != 0);
        return inCase(pad(signed ? sign(value < 0) : marked ? "0x" : "", digits, precision < 0));
    }

    private String real(double value) {
        String sign = sign(!Double.isNaN(value) && Math.copySign(1, value) < 0);
        if (!Double.isFinite(value)) return inCase(pad(sign, Double.isNaN(value) ? "nan" : "inf", false));
        BigDecimal exact = new BigDecimal(Math.abs(value));
        int digits = precision < 0 ? 6 : precision;
        return inCase(
                switch (Character.toLowerCase(letter)) {
                    case 'f' -> pad(sign, fixed(exact, digits), true);
                    case 'e' -> pad(sign, scientific(exact, digits), true);
                    case 'g' -> pad(sign, general(exact, Math.max(digits, 1)), true);
                    default -> pad(sign + "0x", hexadecimal(Math.abs(value)), true);
                });
    }

    private String fixed(BigDecimal exact, int decimals) {
        return exact.setScale(decimals, RoundingMode.HALF_EVEN).toPlainString()
                + (decimals == 0 && has('#') ? "." : "");
    }

    /** The decimal exponent once the number is rounded to so many digits. */
    private static int exponent(BigDecimal exact, int digits) {
        BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
        return rounded.precision() - rounded.scale() - 1;
    }

    private String scientific(BigDecimal exact, int decimals) {
        int exponent = exponent(exact, decimals + 1);
        return fixed(exact.movePointLeft(exponent), decimals) + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    private String general(BigDecimal exact, int digits) {
        int exponent = exponent(exact, digits);
        String text = exponent < -4 || exponent >= digits
                ? scientific(exact, digits - 1)
                : fixed(exact, digits - 1 - exponent);
        return has('#') || text.indexOf('.') < 0 ? text : text.replaceFirst("\\.?0*(e|$)", "$1");
    }

    private String hexadecimal(double magnitude) {
        int exponent = magnitude == 0 ? 0 : Math.max(Math.getExponent(magnitude), Double.MIN_EXPONENT);
        int kept = precision < 0 ? 13 : Math.min(precision, 13);
        long significand = (long) Math.rint(Math.scalb(magnitude, 4 * kept - exponent));
        String digits = String.format(Locale.ROOT, "%0" + (kept + 1) + "x", significand);
        String fraction = precision < 0
                ? digits.substring(1).replaceFirst("0+$", "")
                : digits.substring(1) + "0".repeat(precision - kept);
        return digits.charAt(0)
                + (fraction.isEmpty() && !has('#') ? "" : ".")
                + fraction
                + String.format(Locale.ROOT, "p%+d", exponent);
    }

    private String sign(boolean negative) {
        return negative ? "-" : has('+') ? "+" : has(' ') ? " " : "";
    }

    private String inCase(String text) {
        return Character.isUpperCase(letter) ? text.toUpperCase(Locale.ROOT) : text;
    }

    private String pad(String prefix, String body, boolean mayUseZeros) {
        int missing = Math.max(0, width - prefix.length() - body.length());
        if (has('-')) return prefix + body + " ".repeat(missing);
        return mayUseZeros && has('0') ? prefix + "0".repeat(missing) + body : " ".repeat(missing) + prefix + body;
    }
}
