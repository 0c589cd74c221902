package dev.merapi.internal.spirv.module;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.spirv.module.Decorations.Decoration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Joins each module's imports to the exports of all. An import that nothing uses may stay open. */
public final class Linker {
    private static final int IMPORT = 1;
    private static final int ONCE = 2;

    private Linker() {}

    private record Linkage(String name, int type) {
        static @Nullable Linkage of(SpirvModule module, int id) {
            Decoration decoration = module.decorations.find(id, Decorations.Kind.LINKAGE);
            if (decoration == null || module.decorations.has(id, Decorations.Kind.BUILT_IN)) return null;
            Instruction in = decoration.instruction();
            int type = in.word(in.afterString(decoration.first()));
            in.require(type >= 0 && type <= ONCE, "the linkage type is unknown");
            return new Linkage(in.string(decoration.first()), type);
        }
    }

    public static void link(List<SpirvModule> modules) {
        for (SpirvModule module : modules) {
            module.routines.forEach((id, routine) -> routine.declaration.require(
                    routine.hasBody() != isImport(module, id), "imported functions, and no others, have no body"));
        }
        link(modules, module -> module.routines, (wanted, found) -> wanted.type.matches(found.type));
        link(modules, module -> module.variables, Linker::fits);
    }

    /** C lets a declaration leave out an array's length. */
    private static boolean fits(GlobalVariable wanted, GlobalVariable found) {
        boolean arrays = wanted.type.kind == DataType.Kind.ARRAY && found.type.kind == DataType.Kind.ARRAY;
        return wanted.storage() == found.storage()
                && (arrays
                        ? wanted.type
                                .member(0)
                                .type()
                                .matches(found.type.member(0).type())
                        : wanted.type.matches(found.type));
    }

    private static <T> void link(
            List<SpirvModule> modules, Function<SpirvModule, Map<Integer, T>> symbols, BiFunction<T, T, Boolean> fits) {
        Map<String, T> exports = new HashMap<>();
        for (SpirvModule module : modules) {
            symbols.apply(module).forEach((id, symbol) -> {
                Linkage linkage = Linkage.of(module, id);
                if (linkage != null && linkage.type == 0 && exports.put(linkage.name, symbol) != null)
                    throw failure(linkage.name + " is exported twice");
            });
        }
        for (SpirvModule module : modules) {
            symbols.apply(module).forEach((id, symbol) -> {
                Linkage linkage = Linkage.of(module, id);
                if (linkage != null && linkage.type == ONCE) exports.putIfAbsent(linkage.name, symbol);
            });
        }
        for (SpirvModule module : modules) {
            symbols.apply(module).replaceAll((id, symbol) -> {
                Linkage linkage = Linkage.of(module, id);
                T found = linkage == null ? null : exports.get(linkage.name);
                if (linkage == null || found == null) return symbol;
                if (!fits.apply(symbol, found))
                    throw failure(linkage.name + " is imported with another type than it is exported with");
                return found;
            });
        }
    }

    public static boolean isImport(SpirvModule module, int id) {
        Linkage linkage = Linkage.of(module, id);
        return linkage != null && linkage.type == IMPORT;
    }

    /** The name under which a symbol is linked, else its debug name, else null. */
    public static @Nullable String nameOf(SpirvModule module, int id) {
        Linkage linkage = Linkage.of(module, id);
        return linkage != null ? linkage.name : module.names.get(id);
    }

    public static ComputeException unresolved(SpirvModule module, int id) {
        return failure("no module exports " + nameOf(module, id));
    }

    public static ComputeException failure(String problem) {
        return new ComputeException(ErrorCode.BUILD_FAILED, "the SPIR-V program does not link: " + problem);
    }
}
