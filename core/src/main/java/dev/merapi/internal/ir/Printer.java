package dev.merapi.internal.ir;

import dev.merapi.internal.report.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Writes IR as text, for dumps and error messages. */
public final class Printer {
    private final Map<Object, Integer> numbers = new HashMap<>();
    private final StringBuilder text = new StringBuilder();

    private Printer() {}

    /** A procedure and those that it calls. */
    public static String print(Procedure procedure) {
        Printer printer = new Printer();
        for (Procedure each : procedure.withCallees()) {
            printer.text.append(each.results()).append(' ').append(each.name()).append('\n');
            for (Block block : each.blocks()) printer.block(block);
        }
        return printer.text.toString();
    }

    private void block(Block block) {
        StringJoiner parameters = new StringJoiner(", ", "(", "):\n");
        for (Value parameter : block.parameters()) parameters.add(name(parameter) + " " + parameter.type());
        text.append('b').append(number(block)).append(parameters);
        for (Value value : block.body()) {
            if (value.isConstant()) continue;
            text.append("  ");
            if (value.type() != Type.VOID)
                text.append(name(value)).append(' ').append(value.type()).append(" = ");
            text.append(describe(value.op())).append(names(value.operands()));
            Location location = value.location();
            if (location != null)
                text.append("  ; ").append(location.file()).append(':').append(location.line());
            text.append('\n');
        }
        Terminator end = block.terminator();
        text.append("  ").append(end.getClass().getSimpleName()).append(names(end.operands()));
        for (Edge edge : end.edges())
            text.append(" b").append(number(edge.target())).append(names(edge.arguments()));
        text.append('\n');
    }

    private String describe(Op op) {
        return switch (op) {
            case Op.Address(Variable variable) ->
                variable.space() + "#" + number(variable) + "[" + variable.bytes() + "]";
            case Op.Call(Procedure callee) -> "Call " + callee.name();
            case Op.Print _ -> "Print";
            case Op.Approximate _ -> "APPROXIMATE_" + op;
            default -> op.toString().replace("[]", "");
        };
    }

    private String names(List<Value> values) {
        return values.isEmpty() ? "" : values.stream().map(this::name).collect(Collectors.joining(", ", "(", ")"));
    }

    private String name(Value value) {
        if (!value.isConstant()) return "%" + number(value);
        return value.type().isFloat()
                ? Double.toString(Folding.real(value.type(), value.bits()))
                : Long.toString(value.bits());
    }

    private int number(Object thing) {
        numbers.putIfAbsent(thing, numbers.size());
        return Objects.requireNonNull(numbers.get(thing));
    }
}
