package dev.merapi.internal.ir;

import java.util.List;

/** A transfer of control, with a value for each of the target's parameters. They are assigned all at once. */
public record Edge(Block target, List<Value> arguments) {
    public Edge {
        arguments = List.copyOf(arguments);
    }

    public Edge(Block target, Value... arguments) {
        this(target, List.of(arguments));
    }
}
