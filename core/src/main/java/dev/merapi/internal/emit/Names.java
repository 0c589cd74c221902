package dev.merapi.internal.emit;

import dev.merapi.internal.ir.Procedure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes identifiers of procedures' names, which may be any text. */
public final class Names {
    private static final int MAX_LENGTH = 80;

    private Names() {}

    /** Only the entry begins with {@code merapi_}, so that it clashes with no keyword and no other symbol. */
    public static String entry(Procedure procedure) {
        return "merapi_" + plain(procedure.name());
    }

    /** A distinct identifier for each procedure. The last one is the entry. */
    public static Map<Procedure, String> of(List<Procedure> procedures) {
        Map<Procedure, String> names = new HashMap<>();
        for (Procedure procedure : procedures) names.put(procedure, "f" + names.size() + "_" + plain(procedure.name()));
        names.put(procedures.getLast(), entry(procedures.getLast()));
        return names;
    }

    private static String plain(String name) {
        StringBuilder plain = new StringBuilder();
        for (int i = 0; i < name.length() && i < MAX_LENGTH; i++) {
            char c = name.charAt(i);
            plain.append(c < 128 && Character.isLetterOrDigit(c) ? c : '_');
        }
        return plain.toString();
    }
}
