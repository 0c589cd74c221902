package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.BSM_INVOKE;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Writes operations on vectors as calls of the Vector API. All vectors of a kernel have one size, so their lanes tell the species, also
 * of a mask. The calls go to the methods that each species overrides, since the others share one profile among all species.
 */
final class JvmVectors {
    private static final ClassDesc SEGMENT = ClassDesc.of(MemorySegment.class.getName());
    private static final ClassDesc ORDER = ClassDesc.of(ByteOrder.class.getName());
    private static final ClassDesc MEMORY = ClassDesc.of(ProcessMemory.class.getName());
    private static final ClassDesc VECTOR = VectorApi.VECTOR;
    private static final ClassDesc MASK = VectorApi.MASK;
    private static final ClassDesc SPECIES = VectorApi.SPECIES;

    private static final int MASK_REGISTERS_FROM = 512;

    private final CodeBuilder code;
    private final int bits;
    private final Consumer<Value> push;

    JvmVectors(CodeBuilder code, int bits, Consumer<Value> push) {
        this.code = code;
        this.bits = bits;
        this.push = push;
    }

    /** Whether an instruction is one for this class. A choice between whole vectors is an ordinary one. */
    static boolean takes(Value value) {
        if (value.op() instanceof Op.Select) return value.operand(0).type().isVector();
        if (value.op() instanceof Op.Store) return value.accessed().isVector();
        return value.op() instanceof Op.Simd || value.type().isVector();
    }

    static ClassDesc classOf(Type type) {
        return type.lane() == Type.BOOL ? MASK : classOf(type.scalar());
    }

    private static ClassDesc classOf(Scalar scalar) {
        return VectorApi.named(
                switch (scalar) {
                    case BOOLEAN, BYTE -> "ByteVector";
                    case SHORT, CHAR -> "ShortVector";
                    case INT -> "IntVector";
                    case LONG -> "LongVector";
                    case FLOAT -> "FloatVector";
                    case DOUBLE -> "DoubleVector";
                });
    }

    void apply(Value value) {
        Type type = value.type();
        switch (value.op()) {
            case Op.Pack _ ->
                code.loadConstant(constant(
                        type, value.operands().stream().map(Value::bits).toList()));
            case Op.Load load -> load(load.scalar(), value);
            case Op.MaskedLoad _ -> load(type.scalar(), value);
            case Op.Store store -> store(store.scalar(), value);
            case Op.MaskedStore _ -> store(value.operand(1).type().scalar(), value);
            case Op.Select _ -> {
                push.accept(value.operand(2));
                push.accept(value.operand(1));
                pushMask(value.operand(0), type);
                call(type, "blend", VECTOR, MASK);
            }
            case Op.Across across -> across(across, value);
            case Op.Permute(List<Integer> sources)
            when value.operands().size() == 2 -> {
                code.loadConstant(constant(type, sources));
                value.operands().forEach(push);
                call(type, "selectFrom", VECTOR, VECTOR);
            }
            case Op.Permute(List<Integer> sources) -> {
                push.accept(value.operand(0));
                code.loadConstant(shuffle(type, sources));
                call(type, "rearrange", VectorApi.SHUFFLE);
            }
            case Op.Recast(Op.Convert how) -> convert(how, value);
            case Op.Convert how -> convert(how, value);
            case Op.Compare compare -> compare(compare, value);
            case Op.Alike(Op.Lanewise op) -> lanewise(op, value);
            case Op.Lanewise op when type.lane() == Type.BOOL -> logic(op, value);
            case Op.Lanewise op -> lanewise(op, value);
            default -> throw new IllegalArgumentException("the emitter cannot write " + value.op() + " on vectors");
        }
    }

    private void across(Op.Across op, Value value) {
        Type type = value.type();
        switch (op) {
            case SPLAT -> splat(type, () -> push.accept(value.operand(0)));
            case FROM_SET -> fromSet(type, () -> push.accept(value.operand(0)));
            case TO_SET -> {
                push.accept(value.operand(0));
                code.invokevirtual(MASK, "toLong", MethodTypeDesc.of(CD_long));
            }
            case COMPRESS -> {
                push.accept(value.operand(0));
                pushMask(value.operand(1), type);
                call(type, "compress", MASK);
            }
            case RANK -> throw new IllegalArgumentException(op + " has not been lowered");
        }
    }

    private void splat(Type type, Runnable pushScalar) {
        species(type);
        pushScalar.run();
        code.invokestatic(
                classOf(type),
                "broadcast",
                MethodTypeDesc.of(classOf(type), SPECIES, JvmArithmetic.classOf(type.lane())));
    }

    /** Only processors with registers for masks make one of bits cheaply, and Arm's NEON cannot at all. Elsewhere each lane tests its bit. */
    private void fromSet(Type type, Runnable pushSet) {
        if (bits >= MASK_REGISTERS_FROM) {
            species(type);
            pushSet.run();
            code.invokestatic(MASK, "fromLong", MethodTypeDesc.of(MASK, SPECIES, CD_long));
            return;
        }
        Type words = wordsOfMask(type);
        ConstantDesc own = constant(
                words,
                IntStream.range(0, type.lanes()).mapToObj(lane -> 1 << lane).toList());
        splat(words, () -> {
            pushSet.run();
            if (!words.lane().isWide()) code.l2i();
        });
        operator("AND", "Associative");
        code.loadConstant(own);
        call(words, "lanewise", VectorApi.OPERATORS.nested("Binary"), VECTOR);
        compare(words, "EQ", () -> code.loadConstant(own));
    }

    /** The integers whose species a mask has. */
    private Type wordsOfMask(Type mask) {
        return (mask.lanes() * Long.SIZE == bits ? Type.I64 : Type.I32).times(mask.lanes());
    }

    private void compare(Type type, String relation, Runnable pushOther) {
        operator(relation, "Comparison");
        pushOther.run();
        code.invokevirtual(
                classOf(type), "compare", MethodTypeDesc.of(MASK, VectorApi.OPERATORS.nested("Comparison"), VECTOR));
    }

    private void lanewise(Op.Lanewise op, Value value) {
        push.accept(value.operand(0));
        String name = nameOf(op);
        int arity = value.operands().size();
        String kind = arity == 1 ? "Unary" : arity == 2 ? "Binary" : "Ternary";
        List<ClassDesc> parameters = new ArrayList<>(List.of(VectorApi.OPERATORS.nested(kind)));
        boolean associative = op instanceof Op.Binary binary && binary.commutes();
        operator(name, associative ? "Associative" : kind);
        for (Value operand : value.operands().subList(1, arity)) {
            push.accept(operand);
            boolean widens = !operand.type().isVector() && value.type().lane().isWide();
            if (widens) code.i2l();
            parameters.add(operand.type().isVector() ? VECTOR : widens ? CD_long : CD_int);
        }
        call(value.type(), "lanewise", parameters.toArray(ClassDesc[]::new));
    }

    private static String nameOf(Op.Lanewise op) {
        return switch (op) {
            case Op.Fma _ -> "FMA";
            case Op.Unary.NEGATE -> "NEG";
            case Op.Unary.LEADING_ZEROS, Op.Unary.TRAILING_ZEROS -> op + "_COUNT";
            case Op.Unary.REVERSE_BITS -> "REVERSE";
            case Op.Binary.SUBTRACT, Op.Binary.MULTIPLY, Op.Binary.DIVIDE ->
                op.toString().substring(0, 3);
            case Op.Binary.SHIFT_LEFT -> "LSHL";
            case Op.Binary.SHIFT_RIGHT -> "ASHR";
            case Op.Binary.UNSIGNED_SHIFT_RIGHT -> "LSHR";
            default -> op.toString();
        };
    }

    private void logic(Op.Lanewise op, Value value) {
        value.operands().forEach(push);
        MethodTypeDesc signature = op == Op.Unary.NOT ? MethodTypeDesc.of(MASK) : MethodTypeDesc.of(MASK, MASK);
        code.invokevirtual(MASK, op.toString().toLowerCase(Locale.ROOT), signature);
    }

    private void compare(Op.Compare op, Value value) {
        Type compared = value.operand(0).type();
        push.accept(value.operand(0));
        String relation = switch (op) {
            case EQUAL -> "EQ";
            case NOT_EQUAL -> "NE";
            case LESS -> "LT";
            case LESS_OR_EQUAL -> "LE";
            case UNSIGNED_LESS -> "ULT";
            case UNSIGNED_LESS_OR_EQUAL -> "ULE";
        };
        compare(compared, relation, () -> push.accept(value.operand(1)));
        if (compared.lane().isFloat()) castMask(value.type());
    }

    private void convert(Op.Convert how, Value value) {
        push.accept(value.operand(0));
        if (how == Op.Convert.BITS) reinterpret(value.type());
        else
            convert(
                    value.operand(0).type().scalar(),
                    value.type().scalar(),
                    value.type().lanes(),
                    how == Op.Convert.ZERO_EXTEND);
    }

    private void convert(Scalar from, Scalar to, int lanes, boolean unsigned) {
        operator((unsigned ? "ZERO_EXTEND_" : "") + letterOf(from) + "2" + letterOf(to), "Conversion");
        species(to, lanes);
        ClassDesc conversion = VectorApi.OPERATORS.nested("Conversion");
        code.iconst_0()
                .invokevirtual(VECTOR, "convertShape", MethodTypeDesc.of(VECTOR, conversion, SPECIES, CD_int))
                .checkcast(classOf(to));
    }

    private static char letterOf(Scalar scalar) {
        return classOf(scalar).displayName().charAt(0);
    }

    private void reinterpret(Type to) {
        species(to);
        code.iconst_0()
                .invokevirtual(VECTOR, "reinterpretShape", MethodTypeDesc.of(VECTOR, SPECIES, CD_int))
                .checkcast(classOf(to));
    }

    private void load(Scalar scalar, Value value) {
        Type type = value.type();
        species(scalar, type.lanes());
        MethodTypeDesc signature =
                locate(value, type).insertParameterTypes(0, SPECIES).changeReturnType(classOf(scalar));
        code.invokestatic(classOf(scalar), "fromMemorySegment", signature);
        if (scalar != type.scalar())
            convert(scalar, Scalar.INT, type.lanes(), scalar == Scalar.BOOLEAN || scalar == Scalar.CHAR);
    }

    private void store(Scalar scalar, Value value) {
        Type type = value.operand(1).type();
        push.accept(value.operand(1));
        if (scalar != type.scalar()) convert(Scalar.INT, scalar, type.lanes(), false);
        code.invokevirtual(classOf(scalar), "intoMemorySegment", locate(value, type));
    }

    /** Pushes the arguments that all accesses have, and a mask if there is one. Gives their types. */
    private MethodTypeDesc locate(Value access, Type type) {
        code.getstatic(MEMORY, "ALL", SEGMENT);
        push.accept(access.operand(0));
        code.getstatic(ORDER, "LITTLE_ENDIAN", ORDER);
        MethodTypeDesc signature = MethodTypeDesc.of(CD_void, SEGMENT, CD_long, ORDER);
        if (!(access.op() instanceof Op.Simd)) return signature;
        pushMask(access.operands().getLast(), type);
        return signature.insertParameterTypes(3, MASK);
    }

    /** The words of a frame that are enough for a value. */
    static int wordsOf(Type type) {
        return type.isVector() ? type.bytes() / Long.BYTES : 1;
    }

    /** @param locate pushes an array of longs and an index */
    void read(Type type, Runnable locate) {
        if (type.lane() == Type.BOOL) {
            fromSet(type, () -> {
                locate.run();
                code.laload();
            });
            return;
        }
        Type words = Type.I64.times(wordsOf(type));
        species(words);
        locate.run();
        code.invokestatic(
                classOf(words), "fromArray", MethodTypeDesc.of(classOf(words), SPECIES, CD_long.arrayType(), CD_int));
        if (type != words) reinterpret(type);
    }

    void write(Type type, Runnable locate, Runnable pushValue) {
        if (type.lane() == Type.BOOL) {
            locate.run();
            pushValue.run();
            code.invokevirtual(MASK, "toLong", MethodTypeDesc.of(CD_long)).lastore();
            return;
        }
        Type words = Type.I64.times(wordsOf(type));
        pushValue.run();
        if (type != words) reinterpret(words);
        locate.run();
        code.invokevirtual(classOf(words), "intoArray", MethodTypeDesc.of(CD_void, CD_long.arrayType(), CD_int));
    }

    /** A mask has the species of the integers with its lanes, unless it is about to meet floats. */
    private void pushMask(Value mask, Type user) {
        push.accept(mask);
        if (user.lane().isFloat()) castMask(user);
    }

    private void castMask(Type to) {
        species(to);
        code.invokevirtual(MASK, "cast", MethodTypeDesc.of(MASK, SPECIES));
    }

    private void species(Type type) {
        species((type.lane() == Type.BOOL ? wordsOfMask(type) : type).scalar(), type.lanes());
    }

    private void species(Scalar scalar, int lanes) {
        code.getstatic(classOf(scalar), "SPECIES_" + Byte.SIZE * scalar.bytes() * lanes, SPECIES);
    }

    private void operator(String name, String kind) {
        code.getstatic(VectorApi.OPERATORS, name, VectorApi.OPERATORS.nested(kind));
    }

    private void call(Type type, String name, ClassDesc... parameters) {
        code.invokevirtual(classOf(type), name, MethodTypeDesc.of(classOf(type), parameters));
    }

    /** A vector of constant integers. */
    private ConstantDesc constant(Type type, List<? extends Number> numbers) {
        ClassDesc array = JvmArithmetic.classOf(type.lane()).arrayType();
        List<ConstantDesc> lanes = new ArrayList<>();
        for (Number number : numbers) {
            if (type.lane().isWide()) lanes.add(number.longValue());
            else lanes.add(number.intValue());
        }
        ConstantDesc values = made(JvmArithmetic.SUPPORT, "array", MethodTypeDesc.of(array, array), lanes);
        return made(
                classOf(type),
                "fromArray",
                MethodTypeDesc.of(classOf(type), SPECIES, array, CD_int),
                List.of(speciesOf(type), values, 0));
    }

    private ConstantDesc shuffle(Type type, List<Integer> sources) {
        List<ConstantDesc> arguments = new ArrayList<>(sources);
        arguments.addFirst(speciesOf(type));
        return made(
                VectorApi.SHUFFLE,
                "fromValues",
                MethodTypeDesc.of(VectorApi.SHUFFLE, SPECIES, CD_int.arrayType()),
                arguments);
    }

    private ConstantDesc speciesOf(Type type) {
        MethodHandleDesc getter = MethodHandleDesc.ofField(
                DirectMethodHandleDesc.Kind.STATIC_GETTER, classOf(type), "SPECIES_" + bits, SPECIES);
        return DynamicConstantDesc.ofNamed(BSM_INVOKE, DEFAULT_NAME, SPECIES, getter);
    }

    private static ConstantDesc made(
            ClassDesc owner, String name, MethodTypeDesc signature, List<ConstantDesc> arguments) {
        List<ConstantDesc> all = new ArrayList<>(arguments);
        all.addFirst(MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, owner, name, signature));
        return DynamicConstantDesc.ofNamed(
                BSM_INVOKE, DEFAULT_NAME, signature.returnType(), all.toArray(ConstantDesc[]::new));
    }
}
