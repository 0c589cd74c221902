package dev.merapi.internal.spirv.translate;

import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.module.SpirvModule;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One instruction as it is translated. Operands are numbered from the first after the result id, and come checked: the
 * IR values of an operand always have the types that its SPIR-V type asks for, and so must those of a result.
 */
public final class Step {
    public final Translation translation;
    public final Code code;
    public final SpirvModule module;
    public final Instruction in;
    /** For OpSpecConstantOp, the operation within it. */
    public final Opcode opcode;

    private final int first;
    private final IntFunction<TypedValue> values;

    Step(
            Translation translation,
            SpirvModule module,
            Instruction in,
            Opcode opcode,
            int first,
            IntFunction<TypedValue> values) {
        this.translation = translation;
        this.code = translation.code;
        this.module = module;
        this.in = in;
        this.opcode = opcode;
        this.first = first;
        this.values = values;
    }

    /** The result's leaves, or none. */
    List<Value> translate() {
        return translation.instructions.translate(this);
    }

    /** The same instruction, with its operands numbered from a later one. */
    public Step skip(int operands) {
        return new Step(translation, module, in, opcode, first + operands, values);
    }

    public void require(boolean condition, String problem) {
        in.require(condition, problem);
    }

    public DataType type() {
        return module.type(in, in.word(0));
    }

    /** The result type, which must be a scalar or a vector of the kind. */
    public DataType type(Kind kind) {
        return expect(type(), kind, "the result");
    }

    public DataType scalarType(Kind kind) {
        require(type(kind).kind == kind, "the result is no scalar");
        return type();
    }

    /** Checks that the result is a scalar or a vector of the kind, with as many lanes as another type. */
    public DataType typeLike(Kind kind, DataType other) {
        require(type(kind).lanes() == other.lanes(), "the result has another number of components than the operands");
        return type();
    }

    public List<Value> nothing() {
        require(type().kind == Kind.VOID, "the result is not void");
        return List.of();
    }

    public int count() {
        return in.length() - first;
    }

    public int literal(int index) {
        return in.word(first + index);
    }

    public TypedValue operand(int index) {
        TypedValue operand = values.apply(literal(index));
        code.spend(in, operand.leaves().size());
        return operand;
    }

    public TypedValue operand(int index, DataType type) {
        TypedValue operand = operand(index);
        if (!operand.type().matches(type))
            throw in.invalid("%" + literal(index) + " is of type " + operand.type() + ", where " + type + " is due");
        return operand;
    }

    /** A scalar or a vector of the kind. */
    public TypedValue operand(int index, Kind kind) {
        TypedValue operand = operand(index);
        expect(operand.type(), kind, "an operand");
        return operand;
    }

    /** The same, with as many lanes as the result. */
    public TypedValue lanewise(int index, Kind kind) {
        TypedValue operand = operand(index, kind);
        require(
                operand.type().lanes() == type().lanes(),
                "an operand has another number of components than the result");
        return operand;
    }

    public TypedValue scalar(int index, Kind kind) {
        TypedValue operand = operand(index, kind);
        require(operand.type().kind == kind, "an operand is no scalar");
        return operand;
    }

    public TypedValue pointer(int index) {
        return operand(index, Kind.POINTER);
    }

    /** What a pointer points to, which must have a size. */
    public DataType pointee(DataType pointer) {
        DataType pointee = pointer.pointee();
        if (pointee == null || !pointee.isSized()) throw in.invalid("a pointer does not point to data");
        return pointee;
    }

    /** An integer scalar of any width, as an I64. */
    public Value integer(int index, boolean signed) {
        TypedValue operand = scalar(index, Kind.INTEGER);
        return Numbers.toLong(code, operand.type(), operand.scalar(), signed);
    }

    /** An unsigned integer scalar of any width, as an I32. */
    public Value index(int index) {
        return code.cast(Type.I32, integer(index, false));
    }

    public long constant(int index) {
        return translation.integerConstant(module, in, literal(index));
    }

    /** Builds each lane of a result. */
    public List<Value> lanes(IntFunction<Value> lane) {
        return IntStream.range(0, type().lanes()).mapToObj(lane).toList();
    }

    /** Builds each lane from those of the first {@code arity} operands, which all have the given type. */
    public List<Value> map(DataType type, int arity, Function<Value[], Value> lane) {
        List<TypedValue> operands = IntStream.range(0, arity)
                .mapToObj(index -> operand(index, type))
                .toList();
        return IntStream.range(0, type.lanes())
                .mapToObj(i -> lane.apply(
                        operands.stream().map(operand -> operand.lane(i)).toArray(Value[]::new)))
                .toList();
    }

    private DataType expect(DataType type, Kind kind, String what) {
        if (!type.holds(kind))
            throw in.invalid(what + " is of type " + type + ", where a kind of "
                    + kind.name().toLowerCase(Locale.ROOT) + " is due");
        return type;
    }
}
