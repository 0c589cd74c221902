package dev.merapi.internal.spirv;

import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.DataType.Kind;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One instruction as it is translated. Operands are numbered from the first after the result id, and come checked: the
 * IR values of an operand always have the types that its SPIR-V type asks for, and so must those of a result.
 */
final class Step {
    final Translation translation;
    final Code code;
    final SpirvModule module;
    final Instruction in;
    /** For OpSpecConstantOp, the operation within it. */
    final Opcode opcode;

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
        return switch (opcode.family) {
            case INTEGER -> IntegerInstructions.translate(this);
            case FLOAT -> FloatInstructions.translate(this);
            case CONVERSION -> Conversions.translate(this);
            case COMPOSITE -> Composites.translate(this);
            case MEMORY -> MemoryInstructions.translate(this);
            case ATOMIC -> AtomicInstructions.translate(this);
            case GROUP -> translation.group(in, () -> GroupInstructions.translate(this));
            case LANE -> translation.group(in, () -> LaneInstructions.translate(this));
            case EXTENDED -> extended();
            case HEADER, ANNOTATION, TYPE, CONSTANT, FLOW, HINT, IMAGE -> {
                require(opcode == Opcode.UNDEF && type().isSized(), "it cannot stand within a block");
                yield code.zeros(in, type());
            }
        };
    }

    private List<Value> extended() {
        if (!module.openClSets.contains(literal(0))) throw in.notA("an imported instruction set", literal(0));
        ClFunction function = ClFunction.of(literal(1));
        if (function == null) throw in.invalid("OpenCL.std has no instruction " + literal(1));
        Step call = new Step(translation, module, in, opcode, first + 2, values);
        require(function == ClFunction.PRINTF || call.count() == function.arity, "the number of operands is wrong");
        return switch (function.family) {
            case MATH -> ClMath.translate(call, function);
            case GEOMETRIC -> ClGeometry.translate(call, function);
            case INTEGER -> ClIntegers.translate(call, function);
            case VECTOR -> ClVectors.translate(call, function);
            case PRINT -> ClPrint.translate(call);
        };
    }

    void require(boolean condition, String problem) {
        in.require(condition, problem);
    }

    DataType type() {
        return module.type(in, in.word(0));
    }

    /** The result type, which must be a scalar or a vector of the kind. */
    DataType type(Kind kind) {
        return expect(type(), kind, "the result");
    }

    DataType scalarType(Kind kind) {
        require(type(kind).kind == kind, "the result is no scalar");
        return type();
    }

    /** Checks that the result is a scalar or a vector of the kind, with as many lanes as another type. */
    DataType typeLike(Kind kind, DataType other) {
        require(type(kind).lanes() == other.lanes(), "the result has another number of components than the operands");
        return type();
    }

    List<Value> nothing() {
        require(type().kind == Kind.VOID, "the result is not void");
        return List.of();
    }

    int count() {
        return in.length() - first;
    }

    int literal(int index) {
        return in.word(first + index);
    }

    TypedValue operand(int index) {
        TypedValue operand = values.apply(literal(index));
        code.spend(in, operand.leaves().size());
        return operand;
    }

    TypedValue operand(int index, DataType type) {
        TypedValue operand = operand(index);
        if (!operand.type().matches(type))
            throw in.invalid("%" + literal(index) + " is of type " + operand.type() + ", where " + type + " is due");
        return operand;
    }

    /** A scalar or a vector of the kind. */
    TypedValue operand(int index, Kind kind) {
        TypedValue operand = operand(index);
        expect(operand.type(), kind, "an operand");
        return operand;
    }

    /** The same, with as many lanes as the result. */
    TypedValue lanewise(int index, Kind kind) {
        TypedValue operand = operand(index, kind);
        require(
                operand.type().lanes() == type().lanes(),
                "an operand has another number of components than the result");
        return operand;
    }

    TypedValue scalar(int index, Kind kind) {
        TypedValue operand = operand(index, kind);
        require(operand.type().kind == kind, "an operand is no scalar");
        return operand;
    }

    TypedValue pointer(int index) {
        return operand(index, Kind.POINTER);
    }

    /** What a pointer points to, which must have a size. */
    DataType pointee(DataType pointer) {
        DataType pointee = pointer.pointee();
        if (pointee == null || !pointee.isSized()) throw in.invalid("a pointer does not point to data");
        return pointee;
    }

    /** An integer scalar of any width, as an I64. */
    Value integer(int index, boolean signed) {
        TypedValue operand = scalar(index, Kind.INTEGER);
        return Numbers.toLong(code, operand.type(), operand.scalar(), signed);
    }

    /** An unsigned integer scalar of any width, as an I32. */
    Value index(int index) {
        return code.cast(Type.I32, integer(index, false));
    }

    long constant(int index) {
        return translation.integerConstant(module, in, literal(index));
    }

    /** Builds each lane of a result. */
    List<Value> lanes(IntFunction<Value> lane) {
        return IntStream.range(0, type().lanes()).mapToObj(lane).toList();
    }

    /** Builds each lane from those of the first {@code arity} operands, which all have the given type. */
    List<Value> map(DataType type, int arity, Function<Value[], Value> lane) {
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
