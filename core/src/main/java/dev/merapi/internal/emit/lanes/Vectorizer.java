package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.artifact.JvmCode;
import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.artifact.LaneSource;
import dev.merapi.internal.emit.IrFormat;
import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.value.VectorUnit;
import dev.merapi.internal.emit.lanes.work.LaneRefusal;
import dev.merapi.internal.emit.lanes.work.SmallAddresses;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.CallGraph;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Verifier;
import dev.merapi.internal.ir.pass.simplify.Inlining;
import dev.merapi.internal.ir.pass.simplify.Pruning;
import dev.merapi.internal.ir.pass.simplify.Rewriting;
import dev.merapi.internal.kernel.BlockShape;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Makes the kernel of a {@link LaneCode} from a {@link LaneSource}. */
public final class Vectorizer {
    /** With its functions inlined. HotSpot would take many seconds over more, which would run slowly until then. */
    private static final int MAX_INSTRUCTIONS = 20_000;

    /** The code is written by recursion over them. */
    private static final int MAX_BLOCKS = 1500;

    /**
     * Code with vectors.
     *
     * @param code a kernel, or the function of a loop's strip
     * @param groupLoops the headers of its loops over groups, if it goes through them itself
     * @param remarks what runs lane by lane, and why
     */
    public record Result(
            Procedure code,
            VectorUnit unit,
            int groupBytes,
            Groups groups,
            Set<Block> groupLoops,
            Set<String> remarks) {
        /** The code itself, or a kernel that calls it. */
        public Procedure kernel() {
            if (code.isKernel()) return code;
            Builder out = new Builder(new Block());
            out.call(
                    code,
                    code.parameters().stream()
                            .map(parameter -> out.block().addParameter(parameter.type()))
                            .toArray(Value[]::new));
            out.returns();
            return Procedure.kernel(code.name(), out.block());
        }
    }

    /** Which groups some code can run. */
    public enum Groups {
        ANY,
        WHOLE,
        /** Whole ones, which it never divides. So it needs no sets of lanes, and may have more lanes than those hold. */
        UNDIVIDED
    }

    /** The arguments that {@link LaneCode} adds. */
    record Added(Value tables, Value shared, Value groups, Value pitch, Value width, Value from, Value to) {
        static Added to(Block entry) {
            return new Added(
                    entry.addParameter(Type.I64),
                    entry.addParameter(Type.I64),
                    entry.addParameter(Type.I64),
                    entry.addParameter(Type.I64),
                    entry.addParameter(Type.I32),
                    entry.addParameter(Type.I32),
                    entry.addParameter(Type.I32));
        }
    }

    final VectorUnit unit;
    final KnownBits known;
    final int privateBytes;

    private Vectorizer(VectorUnit unit, JvmCode scalar) {
        this.unit = unit;
        this.known = new KnownBits(BlockShape.ANY, scalar.warpSize());
        this.privateBytes = scalar.functionPrivateBytes() + scalar.threadPrivateBytes();
    }

    /**
     * Throws {@link LaneRefusal}.
     *
     * @param single has one vector for a value. The result may have several
     * @param row how many lanes there will mostly be work for: the threads in a row of a block, or the trips of a loop
     */
    public static Result run(LaneSource source, JvmCode scalar, VectorUnit single, int row) {
        Result narrow = once(source, scalar, single, row);
        int vectors = GroupSize.vectors(narrow, row, scalar.warpSize());
        for (; vectors > 1; vectors /= 2) {
            Result wide = once(source, scalar, new VectorUnit(single.bits(), single.hardwareBits(), vectors), row);
            if (wide.unit().lanes() <= VectorUnit.MOST_LANES || wide.groups() == Groups.UNDIVIDED) return wide;
        }
        return narrow;
    }

    private static Result once(LaneSource source, JvmCode scalar, VectorUnit unit, int row) {
        Procedure code = IrFormat.read(source.ir());
        inline(code);
        Vectorizer vectorizer = new Vectorizer(unit, scalar);
        Result result = source.loop() == LaneSource.THREADS
                ? new ThreadLanes(vectorizer, code, scalar.warpSize()).build()
                : new TripLanes(vectorizer, code, source.counter(), row).build();
        for (Procedure procedure : result.code().withCallees()) {
            Rewriting.apply(procedure, (_, value) -> value.op() instanceof Op.Bounded ? value.operand(0) : null);
            Rewriting.apply(procedure, new SmallAddresses());
            Pruning.run(procedure);
            Verifier.verify(procedure);
        }
        return result;
    }

    private static void inline(Procedure code) {
        CallGraph graph = new CallGraph(code);
        Map<Procedure, Long> sizes = new HashMap<>();
        for (Procedure procedure : graph.procedures()) {
            if (graph.isRecursive(procedure)) throw new LaneRefusal(procedure.name() + " calls itself");
            long size = 0;
            for (Value value : procedure.instructions())
                size += value.op() instanceof Op.Call(Procedure callee) ? sizes.getOrDefault(callee, 0L) : 1;
            if (size > MAX_INSTRUCTIONS)
                throw new LaneRefusal("it has more than " + MAX_INSTRUCTIONS + " instructions");
            sizes.put(procedure, size);
        }
        Inlining.all(code);
        if (code.blocks().size() > MAX_BLOCKS) throw new LaneRefusal("it has more than " + MAX_BLOCKS + " blocks");
    }

    /** A kernel that does each vector operation of another once, on the memory at its argument. */
    public static Procedure drill(Result result) {
        Block entry = new Block();
        Value address = entry.addParameter(Type.I64);
        LaneBuilder out = new LaneBuilder(result.unit(), new KnownBits(BlockShape.ANY, 1), address, 0);
        new Builder(entry).jump(out.start());
        Set<List<Object>> seen = new HashSet<>();
        for (Procedure procedure : result.code().withCallees()) {
            for (Value value : procedure.instructions()) {
                List<Type> types = Stream.concat(value.operands().stream(), Stream.of(value))
                        .map(Value::type)
                        .toList();
                if (types.stream().noneMatch(Type::isVector) || !seen.add(List.of(value.op(), types))) continue;
                Value[] operands = value.operands().stream()
                        .map(operand -> sample(out, operand.type()))
                        .toArray(Value[]::new);
                if (!value.effects().reaches().isEmpty()) operands[0] = address;
                out.emit(value.op(), value.type(), operands);
            }
        }
        out.returns();
        return Procedure.kernel("drill", entry);
    }

    private static Value sample(LaneBuilder out, Type type) {
        if (!type.isVector()) return out.constant(type, 0);
        return type.lane() == Type.BOOL
                ? out.emit(Op.Across.FROM_SET, type, out.i64(1))
                : out.splat(out.constant(type.lane(), 0));
    }
}
