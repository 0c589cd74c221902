package dev.merapi.internal.spirv.translate;

import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.module.SpirvModule;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;

/** Constants, specialization constants and undefined values, which are zero. */
public final class Constants {
    private static final Set<Opcode.Family> FOLDED_FAMILIES =
            Set.of(Opcode.Family.INTEGER, Opcode.Family.FLOAT, Opcode.Family.CONVERSION, Opcode.Family.COMPOSITE);
    private static final Set<Opcode> FOLDED_POINTERS = Set.of(
            Opcode.ACCESS_CHAIN,
            Opcode.IN_BOUNDS_ACCESS_CHAIN,
            Opcode.PTR_ACCESS_CHAIN,
            Opcode.IN_BOUNDS_PTR_ACCESS_CHAIN,
            Opcode.PTR_CAST_TO_GENERIC,
            Opcode.GENERIC_CAST_TO_PTR);

    private Constants() {}

    /** The type of a constant or a module-scope variable. */
    public static DataType typeOf(SpirvModule module, Instruction user, int id) {
        if (!module.constants.containsKey(id) && !module.variables.containsKey(id))
            throw user.notA("a value that is defined before this use", id);
        Instruction definition = module.definition(user, id);
        return module.type(definition, definition.word(0));
    }

    /** Gives the ids that a constant is made of. Composites are not built here, because a table may be too large for a value and still initialize a variable. */
    static Set<Integer> check(Translation checker, SpirvModule module, Instruction in) {
        Set<Integer> parts = new LinkedHashSet<>();
        DataType type = module.type(in, in.word(0));
        switch (in.opcode()) {
            case CONSTANT_NULL, UNDEF -> {}
            case CONSTANT_COMPOSITE, SPEC_CONSTANT_COMPOSITE -> {
                in.require(
                        type.isComposite() && type.count == in.length() - 2,
                        "the number of constituents does not fit the type");
                for (int i = 0; i < type.count; i++) {
                    in.require(
                            typeOf(module, in, in.word(2 + i))
                                    .matches(type.member(i).type()),
                            "a constituent has the wrong type");
                    parts.add(in.word(2 + i));
                }
            }
            default ->
                evaluate(checker, module, in, id -> {
                    parts.add(id);
                    return checker.global(module, in, id);
                });
        }
        return parts.isEmpty() ? Set.of() : parts;
    }

    static List<Value> evaluate(
            Translation translation, SpirvModule module, Instruction in, IntFunction<TypedValue> parts) {
        Code code = translation.code;
        DataType type = module.type(in, in.word(0));
        Long given = module.specialized.get(in.result());
        code.spend(in, 1);
        return switch (in.opcode()) {
            case CONSTANT_NULL, UNDEF -> code.zeros(in, type);
            case CONSTANT_TRUE, CONSTANT_FALSE, SPEC_CONSTANT_TRUE, SPEC_CONSTANT_FALSE -> {
                in.require(type.kind == DataType.Kind.BOOL, "its type is not boolean");
                boolean standard = in.opcode() == Opcode.CONSTANT_TRUE || in.opcode() == Opcode.SPEC_CONSTANT_TRUE;
                yield List.of(code.bool(given == null ? standard : given != 0));
            }
            case CONSTANT, SPEC_CONSTANT -> {
                in.require(
                        type.kind == DataType.Kind.INTEGER || type.kind == DataType.Kind.FLOAT,
                        "its type is not a number");
                in.require(in.length() == (type.bytes == 8 ? 4 : 3), "the literal does not fit the type");
                yield List.of(Numbers.fromBits(code, type, code.i64(given == null ? literal(in, 2, type) : given)));
            }
            case CONSTANT_COMPOSITE, SPEC_CONSTANT_COMPOSITE -> {
                List<Value> leaves = new ArrayList<>(code.leaves(in, type).size());
                for (int i = 2; i < in.length(); i++)
                    leaves.addAll(parts.apply(in.word(i)).leaves());
                yield leaves;
            }
            case SPEC_CONSTANT_OP -> {
                Opcode opcode = Opcode.of(in.word(2));
                if (opcode == null || !(FOLDED_FAMILIES.contains(opcode.family) || FOLDED_POINTERS.contains(opcode)))
                    throw in.invalid("a constant cannot be computed by this operation");
                yield new Step(translation, module, in, opcode, 3, parts).translate();
            }
            default -> throw new AssertionError(in);
        };
    }

    /** A number that takes one word, or two if its type has 64 bits. */
    static long literal(Instruction in, int index, DataType type) {
        long low = Integer.toUnsignedLong(in.word(index));
        return type.bytes == 8 ? low | (long) in.word(index + 1) << 32 : low;
    }
}
