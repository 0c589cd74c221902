package dev.merapi.internal.ir;

import dev.merapi.internal.artifact.TensorMap;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.matrix.Factor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks that a procedure is well typed and in SSA form. A failure is a fault of the compiler, never of its input. */
public final class Verifier {
    private final Procedure procedure;
    private final Dominators graph;
    private final Map<Value, Block> defined = new HashMap<>();

    private Verifier(Procedure procedure) {
        this.procedure = procedure;
        this.graph = new Dominators(procedure);
    }

    /** Throws {@link IllegalStateException} at the first flaw. */
    public static void verify(Procedure procedure) {
        Verifier verifier = new Verifier(procedure);
        for (Block block : verifier.graph.blocks()) verifier.check(block);
    }

    private void check(Block block) {
        for (Value parameter : block.parameters()) {
            boolean isWord = procedure.isKernel() && block.equals(procedure.entry());
            if (!isData(parameter.type()) || (isWord && parameter.type().isVector()))
                throw flaw("a parameter of type " + parameter.type());
            define(parameter, block);
        }
        Value lastTuple = null;
        for (Value value : block.body()) {
            use(value.operands(), block);
            if (!(value.op() instanceof Op.Result)) lastTuple = value.type() == Type.TUPLE ? value : null;
            else if (!value.operands().contains(lastTuple)) throw flaw("a result does not follow its operation");
            if (!isWellTyped(value))
                throw flaw(value.op() + " cannot give " + value.type() + " from " + types(value.operands()) + " at "
                        + value.location());
            define(value, block);
        }
        Terminator end = block.terminator();
        use(end.operands(), block);
        if (end instanceof Terminator.Branch branch && branch.condition().type() != Type.BOOL)
            throw flaw("a branch on a number");
        if (end instanceof Terminator.Fault && !areScalars(types(end.operands()))) throw flaw("a fault of no scalars");
        if (end instanceof Terminator.Return && !types(end.operands()).equals(procedure.results()))
            throw flaw("a return of the wrong type");
        if (end instanceof Terminator.Abort && !procedure.isKernel()) throw flaw("an abort in a function");
        for (Edge edge : end.edges()) {
            use(edge.arguments(), block);
            if (edge.target().equals(procedure.entry())) throw flaw("an edge to the entry");
            if (!types(edge.arguments()).equals(types(edge.target().parameters())))
                throw flaw("an edge's arguments do not fit its target");
        }
    }

    private void define(Value value, Block block) {
        if (defined.put(value, block) != null) throw flaw(value.op() + " is defined twice");
    }

    private void use(List<Value> values, Block block) {
        for (Value value : values) {
            Block home = defined.get(value);
            if (home == null || !graph.dominates(home, block))
                throw flaw(value.op() + " at " + value.location() + " does not dominate a use");
        }
    }

    private static List<Type> types(List<Value> values) {
        List<Type> types = new ArrayList<>(values.size());
        for (Value value : values) types.add(value.type());
        return types;
    }

    private static boolean isData(Type type) {
        return type != Type.VOID && type != Type.TUPLE;
    }

    private static boolean areScalars(List<Type> types) {
        for (Type type : types) {
            if (!isData(type) || type.isVector()) return false;
        }
        return true;
    }

    private static boolean isWellTyped(Value value) {
        Type type = value.type();
        List<Type> in = types(value.operands());
        Type first = in.isEmpty() ? Type.VOID : in.getFirst();
        Type last = in.isEmpty() ? Type.VOID : in.getLast();
        return switch (value.op()) {
            case Op.Const(long bits) ->
                in.isEmpty() && areScalars(List.of(type)) && bits == Folding.normalize(type, bits);
            case Op.Parameter _ -> false;
            case Op.Address _, Op.Position _, Op.LaneIndex _ -> in.isEmpty() && type == Type.I32;
            case Op.Lanewise op -> isWellTyped(op, type, in);
            case Op.Bounded(int most) -> most >= 0 && type == Type.I32 && in.equals(List.of(type));
            case Op.Pack _ -> type.isVector() && in.equals(Collections.nCopies(type.lanes(), type.lane()));
            case Op.Extract(int lane) -> in.size() == 1 && hasLane(first, lane) && type == first.lane();
            case Op.Insert(int lane) -> hasLane(type, lane) && in.equals(List.of(type, type.lane()));
            case Op.Result(int index) -> {
                List<Type> results = value.operand(0).op().results();
                yield in.size() == 1 && index >= 0 && index < results.size() && type == results.get(index);
            }
            case Op.Load op -> type.lane() == Type.of(op.scalar()) && in.equals(List.of(Type.addressIn(op.space())));
            case Op.ReadOnlyLoad op -> type.lane() == Type.of(op.scalar()) && in.equals(List.of(Type.I64));
            case Op.Store op ->
                type == Type.VOID
                        && last.lane() == Type.of(op.scalar())
                        && in.equals(List.of(Type.addressIn(op.space()), last));
            case Op.AtomicLoad op -> type.isInteger() && in.equals(List.of(Type.addressIn(op.space())));
            case Op.AtomicStore op ->
                type == Type.VOID && last.isInteger() && in.equals(List.of(Type.addressIn(op.space()), last));
            case Op.Atomic op ->
                (type.isInteger() || (type.isFloat() && op.kind() == AtomicKind.ADD))
                        && in.equals(List.of(Type.addressIn(op.space()), type));
            case Op.CompareAndExchange op ->
                type.isInteger() && in.equals(List.of(Type.addressIn(op.space()), type, type));
            case Op.Fence _, Op.Barrier _, Op.WarpBarrier _, Op.Independent _ -> type == Type.VOID && in.isEmpty();
            case Op.Prefetch _ -> type == Type.VOID && in.equals(List.of(Type.I64));
            case Op.Shuffle _ -> type == Type.I32 && in.equals(List.of(type, type));
            case Op.Ballot _ -> type == Type.I64 && in.equals(List.of(Type.BOOL));
            case Op.Call(Procedure callee) ->
                !callee.isKernel() && type == Type.of(callee.results()) && in.equals(types(callee.parameters()));
            case Op.Tensor op -> type == Type.of(op.results()) && in.equals(operandsOf(op));
            case Op.Simd op -> isWellTyped(op, type, in);
            case Op.Faulted _, Op.Recovered _ -> type == Type.BOOL;
            case Op.Print _ -> type == Type.VOID && areScalars(in);
        };
    }

    private static boolean isWellTyped(Op.Simd op, Type type, List<Type> in) {
        Type first = in.isEmpty() ? Type.VOID : in.getFirst();
        Type flags = type.isVector() ? Type.BOOL.times(type.lanes()) : Type.VOID;
        return switch (op) {
            case Op.Across.SPLAT -> type.isVector() && in.equals(List.of(type.lane()));
            case Op.Across.TO_SET -> type == Type.I64 && first.isVector() && first.lane() == Type.BOOL;
            case Op.Across.FROM_SET -> type == flags && in.equals(List.of(Type.I64));
            case Op.Across.COMPRESS -> in.equals(List.of(type, flags));
            case Op.Across.RANK -> type.isInteger() && in.isEmpty();
            case Op.Prefix _ -> in.equals(List.of(type, type));
            case Op.Alike _ -> first == type && (in.getLast() == type || in.getLast() == Type.I32);
            case Op.Recast _ -> type.isVector() && first.isVector() && type.bytes() == first.bytes();
            case Op.Permute(List<Integer> sources) ->
                sources.size() == type.lanes() && (in.equals(List.of(type)) || in.equals(List.of(type, type)));
            case Op.MaskedLoad _ -> in.equals(List.of(Type.I64, flags));
            case Op.MaskedStore _ ->
                in.size() == 3
                        && first == Type.I64
                        && in.getLast() == Type.BOOL.times(in.get(1).lanes());
        };
    }

    private static List<Type> operandsOf(Op.Tensor op) {
        return switch (op) {
            case Op.TileLoad _ -> List.of(Type.I32, Type.I32);
            case Op.WarpProduct(Factor factor) -> followed(6, Type.of(factor.word()), op.results());
            case Op.GroupProduct _ -> followed(2, Type.I32, op.results());
            case Op.BoxCopy _ -> followed(TensorMap.WORDS, Type.I64, Collections.nCopies(5, Type.I32));
            case Op.Handshake handshake -> Collections.nCopies(handshake.operands, Type.I32);
        };
    }

    private static List<Type> followed(int count, Type first, List<Type> rest) {
        List<Type> all = new ArrayList<>(Collections.nCopies(count, first));
        all.addAll(rest);
        return all;
    }

    private static boolean hasLane(Type type, int lane) {
        return type.isVector() && lane >= 0 && lane < type.lanes();
    }

    private static boolean isWellTyped(Op.Lanewise op, Type result, List<Type> operands) {
        List<Type> in = new ArrayList<>(operands.size());
        for (Type operand : operands) {
            boolean choosesWhole = op instanceof Op.Select && in.isEmpty() && operand == Type.BOOL;
            if (!isData(operand) || (operand.lanes() != result.lanes() && !choosesWhole)) return false;
            in.add(operand.lane());
        }
        if (in.isEmpty() || !isData(result)) return false;
        Type type = result.lane();
        Type first = in.getFirst();
        return switch (op) {
            case Op.Select _ -> in.equals(List.of(Type.BOOL, type, type));
            case Op.Fma _ -> type.isFloat() && in.equals(List.of(type, type, type));
            case Op.Unary unary ->
                in.size() == 1 && type == (unary.counts() ? Type.I32 : first) && accepts(unary, first);
            case Op.Approximate _ -> type == Type.F32 && in.equals(List.of(type));
            case Op.Binary binary ->
                in.equals(List.of(type, binary.shifts() ? Type.I32 : type)) && accepts(binary, type);
            case Op.Compare compare ->
                type == Type.BOOL
                        && in.equals(List.of(first, first))
                        && (first.isInteger() || (first.isFloat() && !compare.isUnsigned()));
            case Op.Convert convert -> in.size() == 1 && accepts(convert, first, type);
        };
    }

    private static boolean accepts(Op.Unary op, Type type) {
        return switch (op) {
            case NEGATE, ABS -> type.isInteger() || type.isFloat();
            case NOT -> type.isInteger() || type == Type.BOOL;
            case SQRT, FLOOR, CEIL, RINT, TRUNCATE -> type.isFloat();
            case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS, REVERSE_BITS -> type.isInteger();
        };
    }

    private static boolean accepts(Op.Binary op, Type type) {
        return type.isInteger()
                || switch (op) {
                    case ADD, SUBTRACT, MULTIPLY, DIVIDE, MIN, MAX -> type.isFloat();
                    case AND, OR, XOR -> type == Type.BOOL;
                    default -> false;
                };
    }

    private static boolean accepts(Op.Convert op, Type from, Type to) {
        return from != Type.BOOL
                && to != Type.BOOL
                && switch (op) {
                    case CAST -> from != to;
                    case ZERO_EXTEND -> from == Type.I32 && to == Type.I64;
                    case BITS -> from.isWide() == to.isWide() && from.isFloat() != to.isFloat();
                    case BYTE, SHORT -> from == Type.I32 && to == Type.I32;
                    case FROM_HALF -> from == Type.I32 && to == Type.F32;
                    case TO_HALF, TO_BFLOAT -> from == Type.F32 && to == Type.I32;
                };
    }

    private IllegalStateException flaw(String what) {
        return new IllegalStateException("malformed IR in " + procedure.name() + ": " + what);
    }
}
