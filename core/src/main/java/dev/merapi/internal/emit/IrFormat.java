package dev.merapi.internal.emit;

import dev.merapi.internal.cache.EntryReader;
import dev.merapi.internal.cache.EntryWriter;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Scope;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.UserCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Stores a procedure with all that it calls, once its faults and prints are lowered and its variables have their places. Only an
 * instruction that is slow or has an effect keeps a location: the line of the user's that it stems from.
 */
public final class IrFormat {
    private enum Kind {
        CONST,
        POSITION,
        LANE_INDEX,
        SELECT,
        FMA,
        UNARY,
        BINARY,
        COMPARE,
        CONVERT,
        LOAD,
        STORE,
        ATOMIC_LOAD,
        ATOMIC_STORE,
        ATOMIC,
        EXCHANGE,
        PREFETCH,
        FENCE,
        BARRIER,
        WARP_BARRIER,
        SHUFFLE,
        BALLOT,
        INDEPENDENT,
        CALL,
        RESULT
    }

    private enum End {
        JUMP,
        BRANCH,
        RETURN,
        ABORT
    }

    private IrFormat() {}

    /** Each variable's address becomes the constant that {@code places} gives. */
    public static byte[] write(Procedure root, ToIntFunction<Variable> places) {
        return new Writer(root.withCallees(), places).write();
    }

    public static Procedure read(byte[] bytes) {
        return new Reader(new EntryReader(bytes, 0)).read();
    }

    private static final class Writer {
        private final EntryWriter out = new EntryWriter();
        private final List<Procedure> procedures;
        private final ToIntFunction<Variable> places;
        private final Map<Value, Integer> values = new HashMap<>();
        private final Map<Block, Integer> blocks = new HashMap<>();
        private String file = "";

        Writer(List<Procedure> procedures, ToIntFunction<Variable> places) {
            this.procedures = procedures;
            this.places = places;
        }

        byte[] write() {
            out.number(procedures.size());
            for (Procedure procedure : procedures) {
                out.chars(procedure.name())
                        .flag(procedure.isKernel())
                        .number(procedure.results().size());
                for (Type type : procedure.results()) out.constant(type);
            }
            for (Procedure procedure : procedures) {
                List<Block> order = procedure.blocks();
                blocks.clear();
                for (Block block : order) blocks.put(block, blocks.size());
                out.number(order.size());
                for (Block block : order) write(block);
            }
            return out.toBytes();
        }

        private void write(Block block) {
            out.number(block.parameters().size()).number(block.body().size());
            for (Value parameter : block.parameters()) define(parameter);
            for (Value value : block.body()) {
                write(value.op());
                write(value.effects().mayMove() && !value.effects().has(Effect.SLOW) ? null : usersLine(value));
                write(value.operands());
                define(value);
            }
            Terminator end = block.terminator();
            out.constant(
                    switch (end) {
                        case Terminator.Jump _ -> End.JUMP;
                        case Terminator.Branch _ -> End.BRANCH;
                        case Terminator.Return _ -> End.RETURN;
                        case Terminator.Abort _ -> End.ABORT;
                        case Terminator.Fault _ -> throw new IllegalArgumentException("a fault has not been lowered");
                    });
            write(end.operands());
            for (Edge edge : end.edges()) {
                out.number(Objects.requireNonNull(blocks.get(edge.target())));
                write(edge.arguments());
            }
        }

        private static @Nullable Location usersLine(Value value) {
            for (Location at = value.location(); at != null; at = at.caller()) {
                if (UserCode.isUsers(at.className())) return at;
            }
            return value.location();
        }

        private void define(Value value) {
            out.constant(value.type());
            values.put(value, values.size());
        }

        private void write(List<Value> operands) {
            out.number(operands.size());
            for (Value operand : operands) out.number(values.size() - Objects.requireNonNull(values.get(operand)));
        }

        private void write(@Nullable Location location) {
            out.flag(location != null);
            if (location == null) return;
            out.chars(location.file().equals(file) ? "" : location.file()).number(location.line());
            file = location.file();
        }

        private void write(Op op) {
            switch (op) {
                case Op.Const(long bits) -> out.constant(Kind.CONST).number(bits);
                case Op.Address(Variable variable) -> out.constant(Kind.CONST).number(places.applyAsInt(variable));
                case Op.Position(Coordinate coordinate, int axis) ->
                    out.constant(Kind.POSITION).constant(coordinate).number(axis);
                case Op.LaneIndex _ -> out.constant(Kind.LANE_INDEX);
                case Op.Select _ -> out.constant(Kind.SELECT);
                case Op.Fma _ -> out.constant(Kind.FMA);
                case Op.Unary unary -> out.constant(Kind.UNARY).constant(unary);
                case Op.Binary binary -> out.constant(Kind.BINARY).constant(binary);
                case Op.Compare compare -> out.constant(Kind.COMPARE).constant(compare);
                case Op.Convert convert -> out.constant(Kind.CONVERT).constant(convert);
                case Op.Load(Space space, Scalar scalar) ->
                    out.constant(Kind.LOAD).constant(space).constant(scalar);
                case Op.Store(Space space, Scalar scalar) ->
                    out.constant(Kind.STORE).constant(space).constant(scalar);
                case Op.AtomicLoad(Space space) ->
                    out.constant(Kind.ATOMIC_LOAD).constant(space);
                case Op.AtomicStore(Space space) ->
                    out.constant(Kind.ATOMIC_STORE).constant(space);
                case Op.Atomic(Space space, AtomicKind kind) ->
                    out.constant(Kind.ATOMIC).constant(space).constant(kind);
                case Op.CompareAndExchange(Space space) ->
                    out.constant(Kind.EXCHANGE).constant(space);
                case Op.Prefetch _ -> out.constant(Kind.PREFETCH);
                case Op.Fence(Scope scope) -> out.constant(Kind.FENCE).constant(scope);
                case Op.Barrier _ -> out.constant(Kind.BARRIER);
                case Op.WarpBarrier _ -> out.constant(Kind.WARP_BARRIER);
                case Op.Shuffle _ -> out.constant(Kind.SHUFFLE);
                case Op.Ballot _ -> out.constant(Kind.BALLOT);
                case Op.Independent _ -> out.constant(Kind.INDEPENDENT);
                case Op.Call(Procedure callee) -> out.constant(Kind.CALL).number(procedures.indexOf(callee));
                case Op.Result(int index) -> out.constant(Kind.RESULT).number(index);
                default -> throw new IllegalArgumentException(op + " has not been lowered");
            }
        }
    }

    private static final class Reader {
        private final EntryReader in;
        private final List<Procedure> procedures = new ArrayList<>();
        private final List<Value> values = new ArrayList<>();
        private final List<Block> blocks = new ArrayList<>();
        private String file = "";

        Reader(EntryReader in) {
            this.in = in;
        }

        Procedure read() {
            for (int left = in.integer(); left > 0; left--) {
                String name = in.chars();
                boolean isKernel = in.flag();
                List<Type> results = new ArrayList<>();
                for (int count = in.integer(); count > 0; count--) results.add(type());
                procedures.add(
                        isKernel
                                ? Procedure.kernel(name, new Block())
                                : Procedure.function(name, results, new Block()));
            }
            for (Procedure procedure : procedures) {
                blocks.clear();
                blocks.add(procedure.entry());
                for (int left = in.integer(); left > 1; left--) blocks.add(new Block());
                for (Block block : blocks) fill(block);
            }
            return procedures.getLast();
        }

        private void fill(Block block) {
            int parameters = in.integer();
            int instructions = in.integer();
            for (int i = 0; i < parameters; i++) values.add(block.addParameter(type()));
            for (int i = 0; i < instructions; i++) {
                Op op = op();
                Location location = location();
                Value[] operands = operands().toArray(new Value[0]);
                values.add(new Value(op, type(), location, operands));
                block.body().add(values.getLast());
            }
            End end = in.constant(End.values());
            List<Value> operands = operands();
            block.terminate(
                    switch (end) {
                        case JUMP -> new Terminator.Jump(edge());
                        case BRANCH -> new Terminator.Branch(operands.getFirst(), edge(), edge());
                        case RETURN -> new Terminator.Return(operands);
                        case ABORT -> new Terminator.Abort();
                    });
        }

        private Edge edge() {
            return new Edge(blocks.get(in.integer()), operands());
        }

        private List<Value> operands() {
            List<Value> operands = new ArrayList<>();
            for (int left = in.integer(); left > 0; left--) operands.add(values.get(values.size() - in.integer()));
            return operands;
        }

        private @Nullable Location location() {
            if (!in.flag()) return null;
            String other = in.chars();
            if (!other.isEmpty()) file = other;
            return new Location("", "", file, in.integer(), null);
        }

        private Type type() {
            return in.constant(Type.values());
        }

        private Space space() {
            return in.constant(Space.values());
        }

        private Op op() {
            return switch (in.constant(Kind.values())) {
                case CONST -> new Op.Const(in.number());
                case POSITION -> new Op.Position(in.constant(Coordinate.values()), in.integer());
                case LANE_INDEX -> new Op.LaneIndex();
                case SELECT -> new Op.Select();
                case FMA -> new Op.Fma();
                case UNARY -> in.constant(Op.Unary.values());
                case BINARY -> in.constant(Op.Binary.values());
                case COMPARE -> in.constant(Op.Compare.values());
                case CONVERT -> in.constant(Op.Convert.values());
                case LOAD -> new Op.Load(space(), in.constant(Scalar.values()));
                case STORE -> new Op.Store(space(), in.constant(Scalar.values()));
                case ATOMIC_LOAD -> new Op.AtomicLoad(space());
                case ATOMIC_STORE -> new Op.AtomicStore(space());
                case ATOMIC -> new Op.Atomic(space(), in.constant(AtomicKind.values()));
                case EXCHANGE -> new Op.CompareAndExchange(space());
                case PREFETCH -> new Op.Prefetch();
                case FENCE -> new Op.Fence(in.constant(Scope.values()));
                case BARRIER -> new Op.Barrier();
                case WARP_BARRIER -> new Op.WarpBarrier();
                case SHUFFLE -> new Op.Shuffle();
                case BALLOT -> new Op.Ballot();
                case INDEPENDENT -> new Op.Independent();
                case CALL -> new Op.Call(procedures.get(in.integer()));
                case RESULT -> new Op.Result(in.integer());
            };
        }
    }
}
