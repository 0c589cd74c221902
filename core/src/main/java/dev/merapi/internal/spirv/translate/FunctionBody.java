package dev.merapi.internal.spirv.translate;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.Decorations;
import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Linker;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.module.Routine;
import dev.merapi.internal.spirv.module.Routine.Basic;
import dev.merapi.internal.spirv.module.SpirvModule;
import dev.merapi.internal.spirv.module.StorageClass;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.MemoryAccesses;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One pass over a function's body: its control flow, its values and its calls. */
public final class FunctionBody {
    /** A value, and the block that defines it; none for a parameter. */
    private record Defined(TypedValue operand, @Nullable Basic block) {}

    private final Translation translation;
    private final Code code;
    private final Routine routine;
    private final SpirvModule module;
    private final BiConsumer<Instruction, Routine> calls;
    private final Map<Integer, Defined> values = new HashMap<>();
    private final Map<Basic, Block> blocks = new HashMap<>();
    private final Block exit = new Block();

    private FunctionBody(Translation translation, Routine routine, BiConsumer<Instruction, Routine> calls) {
        this.translation = translation;
        this.code = translation.code;
        this.routine = routine;
        this.module = routine.module;
        this.calls = calls;
    }

    /** Translates a function on its own, for the checks alone, and reports each call that it makes. */
    public static void check(Translation checker, Routine routine, BiConsumer<Instruction, Routine> calls) {
        checker.startFunction();
        List<TypedValue> arguments = new ArrayList<>();
        for (Instruction parameter : routine.parameters) {
            DataType type = routine.module.type(parameter, parameter.word(0));
            arguments.add(new TypedValue(type, unknown(checker.code, parameter, type)));
        }
        FunctionBody activation = new FunctionBody(checker, routine, calls);
        activation.run(routine.declaration, arguments, true);
        for (Basic block : routine.unreachable()) activation.translate(block);
    }

    /** Translates a kernel's function at the builder's position. Arguments by value are its own copies already. */
    public static void inline(Translation translation, Routine routine, Instruction site, List<TypedValue> arguments) {
        new FunctionBody(translation, routine, (_, _) -> {}).run(site, arguments, false);
    }

    /** The type of which a parameter points to its own copy, or null if it is an ordinary one. */
    public static @Nullable DataType copiedType(SpirvModule module, Instruction parameter) {
        if (!module.decorations.has(parameter.result(), Decorations.Kind.BY_VALUE)) return null;
        DataType pointer = module.type(parameter, parameter.word(0));
        DataType type = pointer.pointee();
        if (type == null
                || !type.isSized()
                || (pointer.storage() != StorageClass.PRIVATE && pointer.storage() != StorageClass.GENERIC)) {
            throw parameter.invalid("a parameter by value must point to private data");
        }
        return type;
    }

    private static List<Value> unknown(Code code, Instruction at, DataType type) {
        return code.leaves(at, type).stream()
                .map(leaf -> Code.unknown(leaf.type().irType()))
                .toList();
    }

    private List<Value> run(Instruction site, List<TypedValue> arguments, boolean copies) {
        for (int i = 0; i < arguments.size(); i++) {
            Instruction parameter = routine.parameters.get(i);
            TypedValue argument = new TypedValue(
                    module.type(parameter, parameter.word(0)), arguments.get(i).leaves());
            DataType copied = copiedType(module, parameter);
            if (copied != null && argument.type().storage() == StorageClass.GENERIC)
                translation.pointers.escapes(StorageClass.PRIVATE);
            if (copied != null && copies) {
                TypedValue copy = TypedValue.of(
                        argument.type(), translation.variable(site, module, parameter, Space.PRIVATE, copied));
                translation.memory.copy(
                        copy,
                        MemoryAccesses.Access.of(copied),
                        argument,
                        MemoryAccesses.Access.of(copied),
                        code.i64(copied.bytes));
                argument = copy;
            }
            code.spend(parameter, 1);
            values.put(parameter.result(), new Defined(argument, null));
        }
        for (DataType.Leaf leaf : code.leaves(site, routine.resultType()))
            exit.addParameter(leaf.type().irType());
        List<Basic> order = routine.reachable();
        code.jump(start(order.getFirst()));
        for (Basic block : order) translate(block);
        code.moveTo(exit);
        return List.copyOf(exit.parameters());
    }

    /** The IR block in which a basic block starts. Its parameters are the leaves of the phis. */
    private Block start(Basic basic) {
        Block known = blocks.get(basic);
        if (known != null) return known;
        Block block = new Block();
        for (Instruction phi : basic.phis) {
            DataType type = module.type(phi, phi.word(0));
            phi.require(type.isSized(), "its type has no values");
            List<Value> leaves = code.leaves(phi, type).stream()
                    .map(leaf -> block.addParameter(leaf.type().irType()))
                    .toList();
            values.put(phi.result(), new Defined(new TypedValue(type, leaves), basic));
        }
        blocks.put(basic, block);
        return block;
    }

    private TypedValue value(Instruction user, Basic block, int id) {
        Defined defined = values.get(id);
        if (defined == null) return translation.global(module, user, id);
        if (defined.block != null && !routine.dominates(defined.block, block))
            throw user.notA("defined on every path to this use", id);
        return defined.operand;
    }

    private void translate(Basic block) {
        code.moveTo(start(block));
        for (Instruction in : block.instructions) {
            Opcode opcode = in.opcode();
            Step step = new Step(translation, module, in, opcode, opcode.resultWords, id -> value(in, block, id));
            List<Value> leaves = opcode.family == Opcode.Family.FLOW ? flow(step, block) : step.translate();
            code.spend(in, 1L + leaves.size());
            if (opcode.resultWords == 2 && step.type().isSized())
                values.put(in.result(), new Defined(new TypedValue(step.type(), leaves), block));
        }
    }

    private List<Value> flow(Step step, Basic block) {
        switch (step.opcode) {
            case FUNCTION_CALL -> {
                return call(step);
            }
            case BRANCH -> code.block().terminate(new Terminator.Jump(edge(block, block.successors.getFirst())));
            case BRANCH_CONDITIONAL -> {
                Value condition = step.scalar(0, DataType.Kind.BOOL).scalar();
                code.block()
                        .terminate(new Terminator.Branch(
                                condition, edge(block, block.successors.get(0)), edge(block, block.successors.get(1))));
            }
            case SWITCH -> select(step, block);
            case RETURN -> {
                step.require(routine.resultType().kind == DataType.Kind.VOID, "the function must return a value");
                code.jump(exit);
            }
            case RETURN_VALUE ->
                code.jump(exit, step.operand(0, routine.resultType()).leaves());
            case UNREACHABLE -> code.returns();
            default -> throw step.in.invalid("it cannot stand within a block");
        }
        return List.of();
    }

    private Edge edge(Basic from, Basic to) {
        Block target = start(to);
        List<Integer> ids = to.incoming.getOrDefault(from.label.result(), List.of());
        List<Value> arguments = new ArrayList<>();
        for (int i = 0; i < ids.size(); i++) {
            Instruction phi = to.phis.get(i);
            TypedValue operand = value(phi, from, ids.get(i));
            phi.require(operand.type().matches(module.type(phi, phi.word(0))), "a value has another type than the phi");
            code.spend(phi, 1L + operand.leaves().size());
            arguments.addAll(operand.leaves());
        }
        return new Edge(target, arguments);
    }

    private record Case(long value, Basic target) {}

    private void select(Step step, Basic block) {
        TypedValue selector = step.scalar(0, DataType.Kind.INTEGER);
        DataType type = selector.type();
        List<Case> cases = new ArrayList<>();
        for (int i = 1; i < block.successors.size(); i++) {
            long bits = Constants.literal(step.in, 2 + (i - 1) * (type.bytes == 8 ? 3 : 2), type);
            cases.add(new Case(Numbers.fromBits(code, type, code.i64(bits)).bits(), block.successors.get(i)));
        }
        cases.sort(Comparator.comparingLong(Case::value));
        search(selector.scalar(), cases, block);
    }

    /** A binary search, so that neither the time to run nor the depth of the graph grows with the number of cases. */
    private void search(Value selector, List<Case> cases, Basic from) {
        if (cases.size() > 3) {
            int middle = cases.size() / 2;
            Block low = new Block();
            Block high = new Block();
            code.branch(code.less(selector, code.like(selector, cases.get(middle).value)), low, high);
            code.moveTo(low);
            search(selector, cases.subList(0, middle), from);
            code.moveTo(high);
            search(selector, cases.subList(middle, cases.size()), from);
            return;
        }
        for (Case each : cases) {
            Block next = new Block();
            Value hit = code.equal(selector, each.value);
            code.block().terminate(new Terminator.Branch(hit, edge(from, each.target), new Edge(next)));
            code.moveTo(next);
        }
        code.block().terminate(new Terminator.Jump(edge(from, from.successors.getFirst())));
    }

    private List<Value> call(Step step) {
        Routine callee = module.routine(step.in, step.literal(0));
        step.require(
                step.type().matches(callee.resultType()) && step.count() == callee.type.count,
                "the call does not fit the function's type");
        List<TypedValue> arguments = new ArrayList<>();
        for (int i = 1; i < step.count(); i++)
            arguments.add(step.operand(i, callee.type.member(i).type()));
        if (!callee.hasBody()) throw Linker.unresolved(module, step.literal(0));
        calls.accept(step.in, callee);
        if (translation.checking) return unknown(code, step.in, step.type());
        return new FunctionBody(translation, callee, calls).run(step.in, arguments, true);
    }
}
