package dev.merapi.internal.emit.c;

import dev.merapi.internal.emit.Frame;
import dev.merapi.internal.ir.Procedure;
import java.util.Map;
import java.util.Objects;

/** What all procedures of a translation unit refer to. */
record CSymbols(Dialect dialect, int warpSize, Map<Procedure, String> names, Frame shared, Frame tables) {
    String name(Procedure procedure) {
        return Objects.requireNonNull(names.get(procedure));
    }
}
