package dev.merapi.internal.primitive.array;

import dev.merapi.internal.primitive.Source;
import org.jspecify.annotations.Nullable;

/**
 * Neighbouring elements of a row, all of which exist.
 *
 * @param sheet its coordinates along the other axes
 * @param width a constant that divides {@code column}
 * @param produced what a product or a reduction has made for it, by slot, if it is theirs
 */
public record Run(
        @Nullable Link sheet,
        long row,
        long column,
        int width,
        @Nullable Source<?> produced) {
    public Run(@Nullable Link sheet, long row, long column, int width) {
        this(sheet, row, column, width, null);
    }
}
