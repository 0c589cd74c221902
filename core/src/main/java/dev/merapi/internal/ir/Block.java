package dev.merapi.internal.ir;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A straight run of instructions. Identity tells blocks apart, and the lists are live. */
public final class Block {
    private final List<Value> parameters = new ArrayList<>();
    private final List<Value> body = new ArrayList<>();
    private @Nullable Terminator terminator;

    public Value addParameter(Type type) {
        Value parameter = new Value(new Op.Parameter(), type, null);
        parameters.add(parameter);
        return parameter;
    }

    public List<Value> parameters() {
        return parameters;
    }

    public List<Value> body() {
        return body;
    }

    public Terminator terminator() {
        return Objects.requireNonNull(terminator, "the block has no terminator yet");
    }

    public boolean isTerminated() {
        return terminator != null;
    }

    public void terminate(Terminator terminator) {
        this.terminator = terminator;
    }

    /** All that its instructions and its terminator read, with repetitions. */
    public List<Value> reads() {
        List<Value> values = new ArrayList<>();
        for (Value value : body) values.addAll(value.operands());
        values.addAll(terminator().operands());
        for (Edge edge : terminator().edges()) values.addAll(edge.arguments());
        return values;
    }

    /** Replaces every value that the block reads: the operands of its body and its terminator, and its edges' arguments. */
    public void replaceReads(UnaryOperator<Value> values) {
        for (Value value : body) value.operands().replaceAll(values);
        terminate(terminator().map(values, edge -> edge.map(values)));
    }

    /** Leads the edges that some blocks have to this one through a new block. */
    public void funnel(List<Block> sources) {
        Block funnel = new Block();
        for (Value parameter : parameters) funnel.addParameter(parameter.type());
        funnel.terminate(new Terminator.Jump(new Edge(this, funnel.parameters())));
        for (Block source : sources)
            source.replaceEdges(edge -> edge.target().equals(this) ? new Edge(funnel, edge.arguments()) : edge);
    }

    public void replaceEdges(UnaryOperator<Edge> edges) {
        terminate(terminator().map(UnaryOperator.identity(), edges));
    }
}
