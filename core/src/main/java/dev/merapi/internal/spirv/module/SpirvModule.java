package dev.merapi.internal.spirv.module;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What one module declares, by id. Nothing changes it once its program is loaded. */
public final class SpirvModule {
    /** The ids that a constant is made of, and how deeply it nests. */
    public record Nesting(Set<Integer> parts, int depth) {}

    public final Decorations decorations = new Decorations();
    /** The instruction of every id, those within functions too. */
    final Map<Integer, Instruction> definitions = new HashMap<>();

    final Map<Integer, DataType> types = new HashMap<>();
    public final Map<Integer, Nesting> constants = new HashMap<>();
    /** The bits that the user gave specialization constants. */
    public final Map<Integer, Long> specialized = new HashMap<>();
    /** Linking replaces an import here, and among the routines, by what it imports. */
    public final Map<Integer, GlobalVariable> variables = new LinkedHashMap<>();

    public final Map<Integer, Routine> routines = new LinkedHashMap<>();
    final Map<Integer, String> names = new HashMap<>();
    public final Set<Integer> openClSets = new HashSet<>();
    /** The extended instruction sets that hold only debug information. */
    final Set<Integer> ignoredSets = new HashSet<>();

    public final List<Instruction> entryPoints = new ArrayList<>();
    /** The LocalSize or LocalSizeId mode of each function that has one. */
    public final Map<Integer, Instruction> localSizes = new HashMap<>();

    public DataType type(Instruction user, int id) {
        DataType type = types.get(id);
        if (type == null) throw user.notA("a type", id);
        return type;
    }

    public Routine routine(Instruction user, int id) {
        Routine routine = routines.get(id);
        if (routine == null) throw user.notA("a function", id);
        return routine;
    }

    public Instruction definition(Instruction user, int id) {
        Instruction definition = definitions.get(id);
        if (definition == null) throw user.notA("defined", id);
        return definition;
    }
}
