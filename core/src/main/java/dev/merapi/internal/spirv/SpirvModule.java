package dev.merapi.internal.spirv;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What one module declares, by id. Nothing changes it once its program is loaded. */
final class SpirvModule {
    /** The ids that a constant is made of, and how deeply it nests. */
    record Nesting(Set<Integer> parts, int depth) {}

    final Decorations decorations = new Decorations();
    /** The instruction of every id, those within functions too. */
    final Map<Integer, Instruction> definitions = new HashMap<>();

    final Map<Integer, DataType> types = new HashMap<>();
    final Map<Integer, Nesting> constants = new HashMap<>();
    /** The bits that the user gave specialization constants. */
    final Map<Integer, Long> specialized = new HashMap<>();
    /** Linking replaces an import here, and among the routines, by what it imports. */
    final Map<Integer, GlobalVariable> variables = new LinkedHashMap<>();

    final Map<Integer, Routine> routines = new LinkedHashMap<>();
    final Map<Integer, String> names = new HashMap<>();
    final Set<Integer> openClSets = new HashSet<>();
    /** The extended instruction sets that hold only debug information. */
    final Set<Integer> ignoredSets = new HashSet<>();

    final List<Instruction> entryPoints = new ArrayList<>();
    /** The LocalSize or LocalSizeId mode of each function that has one. */
    final Map<Integer, Instruction> localSizes = new HashMap<>();

    DataType type(Instruction user, int id) {
        DataType type = types.get(id);
        if (type == null) throw user.notA("a type", id);
        return type;
    }

    Routine routine(Instruction user, int id) {
        Routine routine = routines.get(id);
        if (routine == null) throw user.notA("a function", id);
        return routine;
    }

    Instruction definition(Instruction user, int id) {
        Instruction definition = definitions.get(id);
        if (definition == null) throw user.notA("defined", id);
        return definition;
    }
}
