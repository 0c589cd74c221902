package dev.merapi.internal.ir;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** A transfer of control, with a value for each of the target's parameters. They are assigned all at once. */
public record Edge(Block target, List<Value> arguments) {
    public Edge {
        arguments = List.copyOf(arguments);
    }

    public Edge(Block target, Value... arguments) {
        this(target, List.of(arguments));
    }

    /** A copy with its arguments replaced. */
    public Edge map(UnaryOperator<Value> values) {
        List<Value> replaced = new ArrayList<>(arguments);
        replaced.replaceAll(values);
        return new Edge(target, replaced);
    }
}
