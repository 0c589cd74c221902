package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Moves the records of all lanes between memory and their fields' vectors, in whole vectors. It touches nothing beyond the outermost fields. */
final class Picking {
    /** One lane of a vector. */
    private record Origin(Value vector, int lane) {}

    private final LaneBuilder out;
    private final List<RecordAccesses.Field> fields;
    private final Value base;
    private final int bytes;
    private final int pitch;
    private final IntSummaryStatistics indices;

    /** Lanes move as integers. */
    private final Type words;

    Picking(LaneBuilder out, List<RecordAccesses.Field> fields, LaneValue.Affine address) {
        this.out = out;
        this.fields = fields;
        base = address.base();
        bytes = fields.getFirst().scalar().bytes();
        pitch = (int) address.stride() / bytes;
        indices = fields.stream().mapToInt(RecordAccesses.Field::index).summaryStatistics();
        words = out.unit.partOf(bytes == Long.BYTES ? Type.I64 : Type.I32);
    }

    /** Gives the first field's parts, then the second's, and so on. */
    List<Value> load() {
        List<NavigableMap<Integer, Value>> windows = new ArrayList<>();
        for (int first = 0; first < out.unit.lanes(); first += words.lanes()) windows.add(windows(first));
        List<Value> parts = new ArrayList<>();
        for (RecordAccesses.Field field : fields) {
            for (int part = 0; part < windows.size(); part++) {
                NavigableMap<Integer, Value> loaded = windows.get(part);
                int first = part * words.lanes() * pitch + field.index();
                Value picked = pick(lane -> {
                    Map.Entry<Integer, Value> window = Objects.requireNonNull(loaded.floorEntry(first + lane * pitch));
                    return new Origin(window.getValue(), first + lane * pitch - window.getKey());
                });
                parts.add(as(out.unit.partOf(Type.of(field.scalar())), picked));
            }
        }
        return parts;
    }

    /** The vectors for one part, by the index of their first scalar. The last may overlap the one before. */
    private NavigableMap<Integer, Value> windows(int firstLane) {
        int lastLane = firstLane + words.lanes() - 1;
        int end = Math.max(firstLane * pitch, lastLane * pitch) + indices.getMax() + 1;
        NavigableMap<Integer, Value> windows = new TreeMap<>();
        for (int from = Math.min(firstLane * pitch, lastLane * pitch) + indices.getMin();
                from < end;
                from += words.lanes()) {
            int start = Math.min(from, end - words.lanes());
            windows.put(
                    start,
                    out.emit(new Op.Load(Space.GLOBAL, words.scalar()), words, out.offset(base, (long) start * bytes)));
        }
        return windows;
    }

    /** Takes each field's parts. The fields fill their records. */
    void store(List<List<Value>> values) {
        Map<Integer, List<Value>> byIndex = new HashMap<>();
        for (int i = 0; i < fields.size(); i++)
            byIndex.put(
                    fields.get(i).index() - indices.getMin(),
                    values.get(i).stream().map(part -> as(words, part)).toList());
        int lanes = words.lanes();
        for (int start = 0; start < out.unit.lanes() * pitch; start += lanes) {
            int first = start;
            Value window = pick(place -> {
                int lane = (first + place) / pitch;
                return new Origin(
                        Objects.requireNonNull(byIndex.get((first + place) % pitch))
                                .get(lane / lanes),
                        lane % lanes);
            });
            out.store(
                    Space.GLOBAL, words.scalar(), out.offset(base, (long) (start + indices.getMin()) * bytes), window);
        }
    }

    private Value as(Type type, Value vector) {
        return vector.type() == type ? vector : out.convert(Op.Convert.BITS, type, vector);
    }

    /** Takes lanes from two vectors at a time. */
    private Value pick(IntFunction<Origin> originOf) {
        int lanes = words.lanes();
        List<Origin> origins = IntStream.range(0, lanes).mapToObj(originOf).toList();
        List<Value> used = origins.stream().map(Origin::vector).distinct().toList();
        Value picked = null;
        for (int i = 0; i < used.size(); i += 2) {
            List<Value> pair = used.subList(i, Math.min(i + 2, used.size()));
            List<Integer> sources = new ArrayList<>();
            long found = 0;
            for (Origin origin : origins) {
                int which = pair.indexOf(origin.vector());
                if (which >= 0) found |= 1L << sources.size();
                sources.add(which < 0 ? 0 : which * lanes + origin.lane());
            }
            Value moved = out.emit(new Op.Permute(List.copyOf(sources)), words, pair.toArray(Value[]::new));
            picked = picked == null ? moved : out.select(out.mask(out.i64(found), words.lane(), 0), moved, picked);
        }
        return Objects.requireNonNull(picked);
    }
}
