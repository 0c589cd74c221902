package dev.merapi.internal.driver.hip;

import dev.merapi.internal.driver.cudalike.Image;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads as much of MessagePack as code objects use, into maps, lists, strings, longs and booleans. */
final class MessagePack {
    private static final int MAX_DEPTH = 16;

    private final Image image;
    private long at;

    private MessagePack(Image image) {
        this.image = image;
    }

    static Object read(Image image) {
        return new MessagePack(image).value(0);
    }

    private Object value(int depth) {
        if (depth > MAX_DEPTH) throw Image.invalid("the code object's metadata nests more than " + MAX_DEPTH + " deep");
        int tag = (int) number(1);
        if (tag < 0x80 || tag >= 0xe0) return (long) (byte) tag;
        if (tag < 0x90) return map(tag & 0xf, depth);
        if (tag < 0xa0) return list(tag & 0xf, depth);
        if (tag < 0xc0) return text(tag & 0x1f);
        return switch (tag) {
            case 0xc2, 0xc3 -> tag == 0xc3;
            case 0xcc, 0xcd, 0xce, 0xcf -> number(1 << (tag - 0xcc));
            case 0xd0, 0xd1, 0xd2, 0xd3 -> signed(1 << (tag - 0xd0));
            case 0xd9, 0xda, 0xdb -> text(number(1 << (tag - 0xd9)));
            case 0xdc, 0xdd -> list(number(2 << (tag - 0xdc)), depth);
            case 0xde, 0xdf -> map(number(2 << (tag - 0xde)), depth);
            default -> throw Image.invalid("the code object's metadata is damaged at byte " + (at - 1));
        };
    }

    private long number(int width) {
        long bigEndian = Long.reverseBytes(image.number(at, width)) >>> (Long.SIZE - Byte.SIZE * width);
        at += width;
        return bigEndian;
    }

    private long signed(int width) {
        int spare = Long.SIZE - Byte.SIZE * width;
        return (number(width) << spare) >> spare;
    }

    private String text(long bytes) {
        String text = image.part(at, bytes, "a string").text();
        at += bytes;
        return text;
    }

    private List<Object> list(long count, int depth) {
        List<Object> list = new ArrayList<>();
        for (long i = 0; i < count; i++) list.add(value(depth + 1));
        return list;
    }

    private Map<Object, Object> map(long count, int depth) {
        Map<Object, Object> map = new HashMap<>();
        for (long i = 0; i < count; i++) map.put(value(depth + 1), value(depth + 1));
        return map;
    }
}
