package dev.merapi.internal.bytecode.classfile;

import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.*;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The basic blocks of a method's bytecode, with their loops and their live locals. A block that may throw also leads to its handlers. */
public final class FlowGraph {
    /** The instructions from {@code start} up to {@code end}. */
    public static final class Node {
        public final int start;
        public int end;
        /** Its place in reverse postorder. */
        public int rank = -1;
        /** The locals that may be read, from here on, before they are written. */
        public final BitSet live = new BitSet();
        /** The ranks of the loop that this node heads, with its own; empty if it heads none. */
        public final BitSet loop = new BitSet();
        /** The locals that this loop writes. */
        public final BitSet writtenInLoop = new BitSet();

        private final BitSet written = new BitSet();
        private final List<Node> successors = new ArrayList<>();
        private final List<Node> handlers = new ArrayList<>();
        private final List<Node> predecessors = new ArrayList<>();
        private int visited = -1;

        private Node(int start) {
            this.start = start;
        }
    }

    private final MethodCode code;
    private final @Nullable Node[] byStart;
    /** The reachable nodes in reverse postorder. */
    public final List<Node> nodes = new ArrayList<>();

    FlowGraph(MethodCode code) {
        this.code = code;
        int count = code.instructions.size();
        byStart = new Node[count];
        byStart[0] = new Node(0);
        for (int i = 0; i < count; i++) {
            if (!endsBlock(code.instructions.get(i))) continue;
            for (int target : targets(i)) startAt(target);
        }
        for (MethodCode.Handler handler : code.handlers) {
            startAt(handler.start());
            startAt(handler.target());
            if (handler.end() < count) startAt(handler.end());
        }
        order();
        findLoops();
        findLiveLocals();
    }

    private void startAt(int instruction) {
        if (byStart[instruction] == null) byStart[instruction] = new Node(instruction);
    }

    public Node at(int instruction) {
        return Objects.requireNonNull(byStart[instruction]);
    }

    private static boolean endsBlock(Instruction instruction) {
        return switch (instruction.opcode().kind()) {
            case BRANCH, TABLE_SWITCH, LOOKUP_SWITCH, RETURN, THROW_EXCEPTION -> true;
            default -> false;
        };
    }

    /** The handler of a {@code finally} covers its own first store, which must not make a loop. */
    private static boolean mayThrow(Instruction instruction) {
        return switch (instruction.opcode().kind()) {
            case LOAD, STORE, INCREMENT, STACK, CONSTANT, CONVERT, NOP -> false;
            default -> !endsBlock(instruction) || instruction.opcode() == Opcode.ATHROW;
        };
    }

    public static List<SwitchCase> cases(Instruction instruction) {
        return instruction instanceof TableSwitchInstruction table
                ? table.cases()
                : ((LookupSwitchInstruction) instruction).cases();
    }

    public int defaultTarget(Instruction instruction) {
        return code.indexOf(
                instruction instanceof TableSwitchInstruction table
                        ? table.defaultTarget()
                        : ((LookupSwitchInstruction) instruction).defaultTarget());
    }

    private List<Integer> targets(int index) {
        Instruction instruction = code.instructions.get(index);
        List<Integer> targets = new ArrayList<>();
        switch (instruction.opcode().kind()) {
            case BRANCH -> {
                targets.add(code.indexOf(((BranchInstruction) instruction).target()));
                if (instruction.opcode() != Opcode.GOTO && instruction.opcode() != Opcode.GOTO_W)
                    targets.add(index + 1);
            }
            case TABLE_SWITCH, LOOKUP_SWITCH -> {
                targets.add(defaultTarget(instruction));
                for (SwitchCase arm : cases(instruction)) targets.add(code.indexOf(arm.target()));
            }
            case RETURN, THROW_EXCEPTION -> {}
            default -> targets.add(index + 1);
        }
        return targets;
    }

    private void order() {
        Deque<Node> path = new ArrayDeque<>();
        path.addLast(scan(at(0)));
        while (!path.isEmpty()) {
            Node top = path.getLast();
            if (top.visited == top.successors.size()) {
                nodes.add(path.removeLast());
                continue;
            }
            Node next = top.successors.get(top.visited++);
            next.predecessors.add(top);
            if (next.visited < 0) path.addLast(scan(next));
        }
        Collections.reverse(nodes);
        for (int rank = 0; rank < nodes.size(); rank++) nodes.get(rank).rank = rank;
    }

    /** Finds where a node ends, where it leads, and which locals it reads and writes. */
    private Node scan(Node node) {
        node.visited = 0;
        node.end = node.start;
        boolean mayThrow = false;
        Instruction instruction;
        do {
            instruction = code.instructions.get(node.end++);
            mayThrow |= mayThrow(instruction);
            if (instruction instanceof LoadInstruction load) {
                if (!node.written.get(load.slot())) node.live.set(load.slot());
            } else if (instruction instanceof StoreInstruction store) {
                node.written.set(store.slot());
            } else if (instruction instanceof IncrementInstruction increment) {
                if (!node.written.get(increment.slot())) node.live.set(increment.slot());
                node.written.set(increment.slot());
            }
        } while (!endsBlock(instruction) && byStart[node.end] == null);
        for (int target : targets(node.end - 1)) node.successors.add(at(target));
        if (mayThrow) {
            for (MethodCode.Handler handler : code.handlersAt(node.start)) node.handlers.add(at(handler.target()));
            node.successors.addAll(node.handlers);
        }
        return node;
    }

    private void findLoops() {
        for (Node header : nodes) {
            Deque<Node> open = new ArrayDeque<>();
            for (Node source : header.predecessors) {
                if (source.rank >= header.rank) open.add(source);
            }
            if (open.isEmpty()) continue;
            header.loop.set(header.rank);
            header.writtenInLoop.or(header.written);
            while (!open.isEmpty()) {
                Node node = open.remove();
                if (node.rank < header.rank) {
                    throw new Refusal("a loop of " + code.name + " has more than one entry", "compile it with javac");
                }
                if (header.loop.get(node.rank)) continue;
                header.loop.set(node.rank);
                header.writtenInLoop.or(node.written);
                for (Node source : node.predecessors) open.add(source);
            }
        }
    }

    private void findLiveLocals() {
        boolean changed = true;
        while (changed) {
            changed = false;
            for (int rank = nodes.size() - 1; rank >= 0; rank--) {
                Node node = nodes.get(rank);
                BitSet added = new BitSet();
                for (Node successor : node.successors) added.or(successor.live);
                added.andNot(node.written);
                // An exception may come before the block's writes.
                for (Node handler : node.handlers) added.or(handler.live);
                added.andNot(node.live);
                node.live.or(added);
                changed |= !added.isEmpty();
            }
        }
    }
}
