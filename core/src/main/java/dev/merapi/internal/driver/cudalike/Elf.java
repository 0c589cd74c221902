package dev.merapi.internal.driver.cudalike;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A 64-bit ELF file whose tables, sections and segments all lie within it. The drivers take no length to check. */
public final class Elf {
    private static final int SECTION_BYTES = 64;
    private static final int SEGMENT_BYTES = 56;
    private static final int SYMBOL_BYTES = 24;
    private static final int SHT_SYMTAB = 2;
    private static final int SHT_STRTAB = 3;
    private static final int SHT_NOBITS = 8;
    private static final int SHT_LOPROC = 0x7000_0000;
    private static final int SHF_WRITE = 1;
    private static final int PT_NOTE = 4;
    private static final int STT_OBJECT = 1;

    private final Image file;
    private final List<Section> sections = new ArrayList<>();
    private final List<Image> notes = new ArrayList<>();

    private record Section(long name, long type, long link, Image content) {}

    public Elf(Image file) {
        this.file = file;
        Image header = file.part(0, 64, "the ELF header");
        if (!isElf(header) || header.number(4, 1) != 2 || header.number(5, 1) != 1)
            throw Image.invalid("the binary is not a 64-bit little-endian ELF file");
        for (Image entry : table(header.number(40, 8), header.number(58, 2), header.number(60, 2), SECTION_BYTES)) {
            long type = entry.number(4, 4);
            // NVIDIA has section types of its own for uninitialized variables.
            boolean empty = type == SHT_NOBITS || (type >= SHT_LOPROC && (entry.number(8, 8) & SHF_WRITE) != 0);
            Image content =
                    empty ? file.part(0, 0, "") : file.part(entry.number(24, 8), entry.number(32, 8), "a section");
            sections.add(new Section(entry.number(0, 4), type, entry.number(40, 4), content));
        }
        for (Image entry : table(header.number(32, 8), header.number(54, 2), header.number(56, 2), SEGMENT_BYTES)) {
            Image content = file.part(entry.number(8, 8), entry.number(32, 8), "a segment");
            if (entry.number(0, 4) == PT_NOTE) notes.add(content);
        }
        checkNames(strings(header.number(62, 2)));
    }

    static Elf of(byte[] binary) {
        return new Elf(Image.of(binary));
    }

    public static boolean isElf(Image image) {
        return image.startsWith("\177ELF");
    }

    private List<Image> table(long offset, long entryBytes, long count, int expectedBytes) {
        if (count > 0 && entryBytes != expectedBytes)
            throw Image.invalid("the binary is damaged: an ELF table has entries of " + entryBytes + " bytes");
        Image table = file.part(offset, count * expectedBytes, "a table");
        return LongStream.range(0, count)
                .mapToObj(i -> table.part(i * expectedBytes, expectedBytes, "an entry"))
                .toList();
    }

    private Image strings(long index) {
        if (index >= sections.size() || sections.get((int) index).type != SHT_STRTAB)
            throw Image.invalid("the binary is damaged: a table of names is missing");
        Image strings = sections.get((int) index).content;
        if (strings.number(strings.size() - 1L, 1) != 0)
            throw Image.invalid("the binary is damaged: a table of names has no end");
        return strings;
    }

    private void checkNames(Image sectionNames) {
        if (sections.stream().filter(section -> section.type == SHT_SYMTAB).count() > 1)
            throw Image.invalid("the binary is damaged: it has several symbol tables");
        for (Section section : sections) {
            sectionNames.part(section.name, 1, "a section's name");
            if (section.link >= sections.size()) throw Image.invalid("the binary is damaged: a section links to none");
            for (Image symbol : symbols(section)) strings(section.link).part(symbol.number(0, 4), 1, "a symbol's name");
        }
    }

    private static List<Image> symbols(Section section) {
        int count = section.type == SHT_SYMTAB ? section.content.size() / SYMBOL_BYTES : 0;
        return LongStream.range(0, count)
                .mapToObj(i -> section.content.part(i * SYMBOL_BYTES, SYMBOL_BYTES, "a symbol"))
                .toList();
    }

    /** The value of {@code e_machine}. */
    public int machine() {
        return (int) file.number(18, 2);
    }

    /** The content of the first note of a type, or null. */
    public @Nullable Image note(int type) {
        for (Image segment : notes) {
            long at = 0;
            while (at < segment.size()) {
                long start = at + 12 + padded(segment.number(at, 4));
                Image content = segment.part(start, segment.number(at + 4, 4), "a note");
                if (segment.number(at + 8, 4) == type) return content;
                at = start + padded(content.size());
            }
        }
        return null;
    }

    private static long padded(long bytes) {
        return (bytes + 3) & -4;
    }

    /** The names of the data objects. */
    List<String> variables() {
        List<String> names = new ArrayList<>();
        for (Section section : sections) {
            for (Image symbol : symbols(section)) {
                if ((symbol.number(4, 1) & 0xf) == STT_OBJECT)
                    names.add(strings(section.link).textAt(symbol.number(0, 4)));
            }
        }
        return names;
    }
}
