package dev.merapi.internal.ir;

import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.Message;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How a block ends. */
public sealed interface Terminator {
    record Jump(Edge edge) implements Terminator {}

    record Branch(Value condition, Edge ifTrue, Edge ifFalse) implements Terminator {}

    /** Ends a function with its results, or ends a kernel's thread with none. An ended thread is not live. */
    record Return(List<Value> results) implements Terminator {}

    /**
     * Ends a kernel's thread, and has the host throw the exception that it makes with
     * {@code values}. It is lowered to stores and a {@link Abort} before any emitter runs.
     */
    record Fault(Message exception, @Nullable Location location, List<Value> values) implements Terminator {}

    /**
     * Ends a thread of a launch that has faulted. It may come anywhere in a kernel, also before a barrier that others reach, and
     * must not make them hang. A device may end any other threads of the launch too.
     */
    record Abort() implements Terminator {}

    default List<Edge> edges() {
        return switch (this) {
            case Jump(Edge edge) -> List.of(edge);
            case Branch branch -> List.of(branch.ifTrue, branch.ifFalse);
            case Return _, Fault _, Abort _ -> List.of();
        };
    }

    /** The values that it reads, apart from its edges' arguments. */
    default List<Value> operands() {
        return switch (this) {
            case Branch branch -> List.of(branch.condition);
            case Return(List<Value> results) -> results;
            case Fault fault -> fault.values;
            case Jump _, Abort _ -> List.of();
        };
    }

    /** A copy with its operands and its edges replaced. */
    default Terminator map(UnaryOperator<Value> operand, UnaryOperator<Edge> edge) {
        return switch (this) {
            case Jump jump -> new Jump(edge.apply(jump.edge));
            case Branch branch ->
                new Branch(operand.apply(branch.condition), edge.apply(branch.ifTrue), edge.apply(branch.ifFalse));
            case Return(List<Value> results) ->
                new Return(results.stream().map(operand).toList());
            case Fault fault ->
                new Fault(
                        fault.exception,
                        fault.location,
                        fault.values.stream().map(operand).toList());
            case Abort _ -> this;
        };
    }
}
