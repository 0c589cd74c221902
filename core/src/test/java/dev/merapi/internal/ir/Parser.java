package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.Maker;
import dev.merapi.internal.report.Message;
import java.lang.reflect.RecordComponent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link Printer} writes. Values, blocks and variables may have any names, and a semicolon starts a comment. A
 * value is defined above its uses. A print gives its operands' bits, and a fault throws them in an IllegalStateException.
 */
public final class Parser {
    private static final Pattern TOKEN = Pattern.compile("[()]|[^\\s,():]+");

    private final Map<String, Procedure> procedures = new LinkedHashMap<>();
    private final Map<String, Variable> variables = new HashMap<>();
    private final Map<String, Block> blocks = new HashMap<>();
    private final Map<String, Value> values = new HashMap<>();
    private final Deque<String> tokens = new ArrayDeque<>();
    private Procedure procedure;
    private Block block;

    private Parser() {}

    /** Gives the text's last procedure. */
    public static Procedure parse(String text) {
        Parser parser = new Parser();
        List<String> lines = text.lines()
                .map(line -> line.replaceAll(";.*", "").strip())
                .filter(line -> !line.isEmpty())
                .toList();
        // Functions may be called above their text.
        for (String line : lines) parser.read(line, parser::declare);
        for (String line : lines) parser.read(line, line.endsWith(":") ? parser::label : parser::statement);
        return parser.procedure;
    }

    private void read(String line, Runnable reader) {
        tokens.clear();
        TOKEN.matcher(line).results().map(MatchResult::group).forEach(tokens::add);
        try {
            reader.run();
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("cannot read '" + line + "': " + e.getMessage(), e);
        }
    }

    private boolean skip(String token) {
        return token.equals(tokens.peek()) && tokens.remove(token);
    }

    private static <T> T find(Map<String, T> known, String name) {
        return Objects.requireNonNull(known.get(name), () -> name + " is not defined");
    }

    private static <T> T constantOf(Class<T> type, String word) {
        return Arrays.stream(type.getEnumConstants())
                .filter(constant -> constant.toString().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(word + " is no " + type.getSimpleName()));
    }

    private void declare() {
        String first = tokens.pop();
        if (first.startsWith("$") && skip("=")) variables.put(first, variable());
        if (!first.equals("kernel") && !first.equals("function")) return;
        String name = tokens.pop();
        skip("->");
        List<Type> results =
                tokens.stream().map(word -> constantOf(Type.class, word)).toList();
        String plain = name.substring(1).replaceAll("#.*", "");
        procedures.put(
                name,
                first.equals("kernel")
                        ? Procedure.kernel(plain, new Block())
                        : Procedure.function(plain, results, new Block()));
    }

    private Variable variable() {
        if (skip("dynamic")) return Variable.DYNAMIC_SHARED;
        if (skip("table")) return Variable.table(HexFormat.of().parseHex(String.join("", tokens)));
        Space space = constantOf(Space.class, tokens.pop());
        int bytes = Integer.parseInt(tokens.pop());
        skip("align");
        return Variable.of(space, bytes, Integer.parseInt(tokens.pop()));
    }

    private void label() {
        String name = tokens.pop();
        if (blocks.isEmpty()) blocks.put(name, procedure.entry());
        block = blocks.computeIfAbsent(name, _ -> new Block());
        if (!skip("(")) return;
        while (!skip(")")) values.put(tokens.pop(), block.addParameter(constantOf(Type.class, tokens.pop())));
    }

    private void statement() {
        String first = tokens.pop();
        if (first.startsWith("$")) return;
        Location location = location();
        switch (first) {
            case "kernel", "function" -> {
                procedure = find(procedures, tokens.pop());
                blocks.clear();
                values.clear();
            }
            case "jump" -> block.terminate(new Terminator.Jump(edge()));
            case "branch" -> block.terminate(new Terminator.Branch(value(), edge(), edge()));
            case "return" -> block.terminate(new Terminator.Return(operands()));
            case "abort" -> block.terminate(new Terminator.Abort());
            case "fault" -> {
                Message exception = Message.exception(IllegalStateException.class, text(tokens.size()));
                block.terminate(new Terminator.Fault(exception, location, operands()));
            }
            default -> {
                boolean named = first.startsWith("%");
                Type type = named ? constantOf(Type.class, tokens.pop()) : Type.VOID;
                skip("=");
                Op op = operation(named ? tokens.pop() : first);
                Value value = new Value(op, type, location, operands().toArray(Value[]::new));
                block.body().add(value);
                if (named) values.put(first, value);
            }
        }
    }

    /** Takes {@code at File.java:3} off the end of the line. The file names the class, and the procedure the method. */
    private @Nullable Location location() {
        if (!tokens.contains("at")) return null;
        int line = Integer.parseInt(tokens.removeLast());
        String file = tokens.removeLast();
        tokens.removeLast();
        return new Location(file.replace(".java", ""), procedure.name(), file, line, null);
    }

    private static Message text(int values) {
        List<Message> parts = new ArrayList<>();
        for (int i = 0; i < values; i++) {
            if (i > 0) parts.add(new Message.Fixed(" "));
            parts.add(new Message.Gathered(Long.class, i));
        }
        return new Message.Made(Maker.Simple.CONCAT, parts);
    }

    private Op operation(String spelt) {
        Deque<String> words = new ArrayDeque<>(List.of(spelt.split("\\.", spelt.contains("@") ? 2 : -1)));
        String name = words.pop();
        if (name.equals("approximate")) return constantOf(Op.Approximate.class, words.pop());
        for (Class<?> kind : Op.class.getDeclaredClasses()) {
            if (kind.isRecord() && kind.getSimpleName().equalsIgnoreCase(name.replace("_", "")))
                return record(kind, words);
            if (!kind.isEnum() || kind == Op.Approximate.class) continue;
            for (Object constant : kind.getEnumConstants()) {
                if (constant.toString().equalsIgnoreCase(name)) return (Op) constant;
            }
        }
        throw new IllegalArgumentException(name + " is no operation");
    }

    private Op record(Class<?> kind, Deque<String> words) {
        List<Object> components = new ArrayList<>();
        for (RecordComponent component : kind.getRecordComponents()) {
            Class<?> type = component.getType();
            if (type == Message.class) components.add(text(tokens.size()));
            else if (type == Variable.class) components.add(find(variables, words.pop()));
            else if (type == Procedure.class) components.add(find(procedures, words.pop()));
            else if (type == int.class) components.add(Integer.parseInt(words.pop()));
            else components.add(constantOf(type, words.pop()));
        }
        try {
            return (Op) kind.getConstructors()[0].newInstance(components.toArray());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(kind + " cannot be made", e);
        }
    }

    private Edge edge() {
        Block target = blocks.computeIfAbsent(tokens.pop(), _ -> new Block());
        return new Edge(target, skip("(") ? operands() : List.of());
    }

    private List<Value> operands() {
        List<Value> operands = new ArrayList<>();
        while (!tokens.isEmpty() && !skip(")")) operands.add(value());
        return operands;
    }

    private Value value() {
        String token = tokens.pop();
        if (token.startsWith("%")) return find(values, token);
        return values.computeIfAbsent(token, _ -> {
            Value constant = literal(new Builder(new Block()), token);
            procedure.entry().body().addFirst(constant);
            return constant;
        });
    }

    private static Value literal(Builder out, String token) {
        if (token.equals("true") || token.equals("false")) return out.bool(token.equals("true"));
        if (token.startsWith("NaN#"))
            return out.constant(
                    token.length() > 12 ? Type.F64 : Type.F32, Long.parseUnsignedLong(token.substring(4), 16));
        if (token.endsWith("L")) return out.i64(Long.parseLong(token.replace("L", "")));
        if (token.endsWith("f")) return out.real(Type.F32, Float.parseFloat(token.substring(0, token.length() - 1)));
        return token.matches("-?\\d+")
                ? out.i32(Integer.parseInt(token))
                : out.real(Type.F64, Double.parseDouble(token));
    }
}
