package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Writes IR as text, for dumps and for the tests, which also read it. An operation is spelt from its declaration, so a
 * new one needs nothing here. The text has all but the messages of faults and prints, and the callers of a line.
 */
public final class Printer {
    private final Map<Value, Integer> values = new HashMap<>();
    private final Map<Block, Integer> blocks = new HashMap<>();
    private final Map<Variable, Integer> variables = new LinkedHashMap<>();
    private final Map<Procedure, String> names = new HashMap<>();
    private final StringBuilder text = new StringBuilder();

    private Printer() {}

    /** The variables, the functions that a procedure calls, and then itself. */
    public static String print(Procedure procedure) {
        Printer printer = new Printer();
        List<Procedure> procedures = procedure.withCallees();
        for (Procedure each : procedures) printer.introduce(each);
        for (Procedure each : procedures) printer.procedure(each);
        return printer.text.toString();
    }

    private void introduce(Procedure procedure) {
        String name = "@" + procedure.name().replaceAll("[^\\w.$]", "_");
        names.put(procedure, names.containsValue(name) ? name + "#" + names.size() : name);
        for (Variable variable : procedure.variables()) {
            if (variables.containsKey(variable)) continue;
            text.append('$')
                    .append(number(variables, variable))
                    .append(" = ")
                    .append(describe(variable))
                    .append('\n');
        }
    }

    private static String describe(Variable variable) {
        if (variable.equals(Variable.DYNAMIC_SHARED)) return "dynamic";
        if (variable.space() == Space.CONSTANT)
            return "table " + HexFormat.of().formatHex(variable.content().toArray(ValueLayout.JAVA_BYTE));
        return word(variable.space()) + " " + variable.bytes() + " align " + variable.alignment();
    }

    private void procedure(Procedure procedure) {
        values.clear();
        blocks.clear();
        StringJoiner results = new StringJoiner(", ", " -> ", "").setEmptyValue("");
        for (Type type : procedure.results()) results.add(word(type));
        text.append(procedure.isKernel() ? "kernel " : "function ")
                .append(names.get(procedure))
                .append(results)
                .append('\n');
        List<Block> order = procedure.blocks();
        for (Block block : order) number(blocks, block);
        for (Block block : order) block(block);
    }

    private void block(Block block) {
        StringJoiner parameters = new StringJoiner(", ", "(", ")").setEmptyValue("");
        for (Value parameter : block.parameters()) parameters.add(name(parameter) + ": " + word(parameter.type()));
        text.append('b').append(number(blocks, block)).append(parameters).append(":\n");
        for (Value value : block.body()) {
            if (value.isConstant()) continue;
            String result = value.type() == Type.VOID ? "" : name(value) + ": " + word(value.type()) + " = ";
            line(result + spell(value.op()), names(value.operands()), value.location());
        }
        Terminator end = block.terminator();
        List<String> operands = names(end.operands());
        for (Edge edge : end.edges()) {
            String arguments = edge.arguments().isEmpty() ? "" : "(" + String.join(", ", names(edge.arguments())) + ")";
            operands.add("b" + number(blocks, edge.target()) + arguments);
        }
        line(word(end.getClass()), operands, end instanceof Terminator.Fault fault ? fault.location() : null);
    }

    private void line(String head, List<String> operands, @Nullable Location location) {
        text.append("  ").append(head);
        if (!operands.isEmpty()) text.append(' ').append(String.join(", ", operands));
        if (location != null)
            text.append("  at ").append(location.file()).append(':').append(location.line());
        text.append('\n');
    }

    /** A constant of an enum is its name. A record is its own name, and then each of its components after a dot. */
    private String spell(Op op) {
        if (op instanceof Enum<?> constant)
            return (op instanceof Op.Approximate ? "approximate." : "") + word(constant);
        StringBuilder spelt = new StringBuilder(word(op.getClass()));
        for (RecordComponent component : op.getClass().getRecordComponents()) {
            spelt.append(
                    switch (valueOf(component, op)) {
                        case Enum<?> constant -> "." + word(constant);
                        case Integer number -> "." + number;
                        case Variable variable -> ".$" + number(variables, variable);
                        case Procedure callee -> "." + names.get(callee);
                        default -> "";
                    });
        }
        return spelt.toString();
    }

    private static Object valueOf(RecordComponent component, Op op) {
        try {
            return component.getAccessor().invoke(op);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("an operation hides " + component, e);
        }
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static String word(Class<?> type) {
        return type.getSimpleName().replaceAll("(?<=.)[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    }

    private List<String> names(List<Value> operands) {
        List<String> list = new ArrayList<>();
        for (Value operand : operands) list.add(name(operand));
        return list;
    }

    /** A constant is a literal as in Java, so that it shows its type. A NaN is its bits. */
    private String name(Value value) {
        if (!value.isConstant()) return "%" + number(values, value);
        Type type = value.type();
        long bits = value.bits();
        if (type == Type.BOOL) return Boolean.toString(bits != 0);
        if (type.isInteger()) return bits + (type.isWide() ? "L" : "");
        double real = Folding.real(type, bits);
        if (Double.isNaN(real))
            return "NaN#" + (type.isWide() ? Long.toHexString(bits) : Integer.toHexString((int) bits));
        return type.isWide() ? Double.toString(real) : (float) real + "f";
    }

    private static <T> int number(Map<T, Integer> numbers, T thing) {
        return numbers.computeIfAbsent(thing, _ -> numbers.size());
    }
}
