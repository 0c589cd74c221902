package dev.merapi.internal.spirv.module;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Procedure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A function, cut into basic blocks. One without blocks is an import. */
public final class Routine {
    /** A basic block. The last of its instructions is its terminator. */
    public static final class Basic {
        public final Instruction label;
        public final List<Instruction> phis = new ArrayList<>();
        public final List<Instruction> instructions = new ArrayList<>();
        /** The targets of the terminator in its own order: a switch's default comes first. */
        public final List<Basic> successors = new ArrayList<>();
        /** For each predecessor's label, the id that it gives each phi. */
        public final Map<Integer, List<Integer>> incoming = new HashMap<>();
        /** What stands for this block in the graph from which dominators are computed. */
        private final Block node = new Block();

        Basic(Instruction label) {
            this.label = label;
        }
    }

    public final SpirvModule module;
    public final Instruction declaration;
    public final DataType type;
    public final List<Instruction> parameters = new ArrayList<>();
    private final Map<Integer, Basic> blocks = new LinkedHashMap<>();
    private final Set<Basic> reachable = new LinkedHashSet<>();
    private @Nullable Basic open;
    private @Nullable Dominators dominators;

    Routine(SpirvModule module, Instruction declaration) {
        this.module = module;
        this.declaration = declaration;
        type = module.type(declaration, declaration.word(3));
        declaration.require(
                type.kind == DataType.Kind.FUNCTION
                        && module.type(declaration, declaration.word(0)).matches(resultType()),
                "the function's type does not fit its result");
    }

    public DataType resultType() {
        return type.member(0).type();
    }

    public boolean hasBody() {
        return !blocks.isEmpty();
    }

    /** Takes the next instruction after OpFunction, up to OpFunctionEnd. */
    void add(Instruction in) {
        switch (in.opcode()) {
            case FUNCTION_PARAMETER -> {
                parameters.add(in);
                in.require(
                        !hasBody()
                                && parameters.size() < type.count
                                && module.type(in, in.word(0))
                                        .matches(type.member(parameters.size()).type()),
                        "the parameter does not fit the function's type");
            }
            case LABEL, FUNCTION_END -> {
                in.require(open == null, "the block before it has no terminator");
                in.require(parameters.size() == type.count - 1, "the function lacks a parameter");
                if (in.opcode() == Opcode.FUNCTION_END) return;
                in.limit(blocks.size() + 1L, Limits.BLOCKS_IN_FUNCTION, "blocks in a function");
                open = new Basic(in);
                blocks.put(in.result(), open);
            }
            default -> {
                Basic block = open;
                if (block == null) throw in.invalid("it is outside any block");
                if (in.opcode() == Opcode.PHI) {
                    in.require(
                            block.instructions.isEmpty() && blocks.size() > 1,
                            "a phi must start a block that has predecessors");
                    block.phis.add(in);
                    return;
                }
                block.instructions.add(in);
                switch (in.opcode()) {
                    case BRANCH, BRANCH_CONDITIONAL, SWITCH, RETURN, RETURN_VALUE, UNREACHABLE -> open = null;
                    default -> {}
                }
            }
        }
    }

    /** Builds the control-flow graph, once the whole module is read. */
    void connect() {
        if (!hasBody()) return;
        Basic entry = blocks.values().iterator().next();
        Map<Block, Basic> byNode = new HashMap<>();
        for (Basic block : blocks.values()) {
            byNode.put(block.node, block);
            Instruction last = block.instructions.getLast();
            for (int label : targets(last)) {
                Basic target = blocks.get(label);
                if (target == null || target.equals(entry))
                    throw last.notA("a block of this function other than its first", label);
                block.successors.add(target);
                target.incoming.putIfAbsent(block.label.result(), new ArrayList<>());
            }
            fanOut(block.node, block.successors.stream().distinct().toList());
        }
        blocks.values().forEach(Routine::sortPhis);
        Procedure graph = Procedure.kernel("graph", entry.node);
        graph.blocks().stream().map(byNode::get).filter(Objects::nonNull).forEach(reachable::add);
        dominators = new Dominators(graph);
    }

    private List<Integer> targets(Instruction in) {
        return switch (in.opcode()) {
            case BRANCH -> List.of(in.word(0));
            case BRANCH_CONDITIONAL -> List.of(in.word(1), in.word(2));
            case SWITCH -> {
                Instruction selector = module.definition(in, in.word(0));
                if (selector.opcode().resultWords != 2) throw in.notA("a value", in.word(0));
                int pair = module.type(selector, selector.word(0)).bytes == 8 ? 3 : 2;
                List<Integer> labels = new ArrayList<>(List.of(in.word(1)));
                for (int i = 2; i < in.length(); i += pair) labels.add(in.word(i + pair - 1));
                yield labels;
            }
            default -> List.of();
        };
    }

    /** The IR has no switch, so many successors hang from a tree of branches. */
    private static void fanOut(Block node, List<Basic> targets) {
        Builder builder = new Builder(node);
        if (targets.isEmpty()) {
            builder.returns();
        } else if (targets.size() == 1) {
            builder.jump(targets.getFirst().node);
        } else {
            Block low = new Block();
            Block high = new Block();
            builder.branch(builder.bool(true), low, high);
            fanOut(low, targets.subList(0, targets.size() / 2));
            fanOut(high, targets.subList(targets.size() / 2, targets.size()));
        }
    }

    private static void sortPhis(Basic block) {
        for (int index = 0; index < block.phis.size(); index++) {
            Instruction phi = block.phis.get(index);
            int parents = 0;
            for (int i = 2; i < phi.length(); i += 2) {
                List<Integer> values = block.incoming.get(phi.word(i + 1));
                if (values == null) throw phi.notA("a predecessor of the phi's block", phi.word(i + 1));
                // LLVM names a parent once for each of a switch's cases that leads here.
                if (values.size() > index) {
                    phi.require(values.getLast() == phi.word(i), "a phi has two values for one predecessor");
                } else {
                    values.add(phi.word(i));
                    parents++;
                }
            }
            phi.require(parents == block.incoming.size(), "a phi lacks a value for a predecessor");
        }
    }

    /** The blocks that can run, each after those that dominate it. */
    public List<Basic> reachable() {
        return List.copyOf(reachable);
    }

    public List<Basic> unreachable() {
        return blocks.values().stream()
                .filter(block -> !reachable.contains(block))
                .toList();
    }

    /** Every block dominates one that cannot run. */
    public boolean dominates(Basic first, Basic second) {
        if (first.equals(second) || !reachable.contains(second)) return true;
        return reachable.contains(first) && Objects.requireNonNull(dominators).dominates(first.node, second.node);
    }
}
