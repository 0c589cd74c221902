package dev.merapi.internal.compile;

import dev.merapi.internal.bytecode.capture.HostNames;
import dev.merapi.internal.cache.EntryReader;
import dev.merapi.internal.cache.EntryWriter;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.Maker;
import dev.merapi.internal.report.Message;
import dev.merapi.internal.report.PrintConversion;
import dev.merapi.internal.report.Reports;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One kernel's faults and printed lines in the disk cache. Sites share messages and callers, so each is there once. */
final class ReportsFormat {
    private enum Kind {
        EARLIER,
        FIXED,
        HOST_VALUE,
        GATHERED,
        ONE_OF,
        MADE,
        SIMPLE,
        FORMAT,
        CALL,
        ARRAY_OF,
        CONVERSION
    }

    private static final Kind[] KINDS = Kind.values();

    private final HostNames names;
    private final IdentityHashMap<Object, Integer> written = new IdentityHashMap<>();
    private final List<Object> read = new ArrayList<>();

    ReportsFormat(HostNames names) {
        this.names = names;
    }

    void write(Reports reports, EntryWriter out) {
        for (List<Reports.Site> sites : List.of(reports.faultSites(), reports.printSites())) {
            out.number(sites.size());
            for (Reports.Site site : sites) {
                writePart(site.message(), out);
                writeLocation(site.location(), out);
                out.number(site.values());
            }
        }
        out.flag(reports.polls()).flag(reports.hasOpenLoop());
    }

    Reports read(EntryReader in) {
        return new Reports(readSites(in), readSites(in), in.flag(), in.flag());
    }

    private List<Reports.Site> readSites(EntryReader in) {
        List<Reports.Site> sites = new ArrayList<>();
        for (int left = in.integer(); left > 0; left--)
            sites.add(new Reports.Site((Message) readPart(in), readLocation(in), in.integer()));
        return List.copyOf(sites);
    }

    /** From the outermost new caller inwards. A lazy chain nests too many calls for recursion. */
    private void writeLocation(@Nullable Location innermost, EntryWriter out) {
        List<Location> fresh = new ArrayList<>();
        Location known = innermost;
        for (; known != null && !written.containsKey(known); known = known.caller()) fresh.add(known);
        out.number(written.getOrDefault(known, -1)).number(fresh.size());
        for (Location at : fresh.reversed()) {
            out.text(at.className()).text(at.method()).text(at.file()).number(at.line());
            written.put(at, written.size());
        }
    }

    private @Nullable Location readLocation(EntryReader in) {
        int known = in.integer();
        Location at = known < 0 ? null : (Location) read.get(known);
        for (int left = in.integer(); left > 0; left--) {
            at = new Location(in.text(), in.text(), in.text(), in.integer(), at);
            read.add(at);
        }
        return at;
    }

    /** A message or a maker. */
    private void writePart(Object part, EntryWriter out) {
        Integer earlier = written.get(part);
        if (earlier != null) {
            out.constant(Kind.EARLIER).number(earlier);
            return;
        }
        if (part instanceof Message message) writeMessage(message, out);
        else writeMaker((Maker) part, out);
        written.put(part, written.size());
    }

    // A switch on types would take a cold JVM longer to link than these take to run.
    private void writeMessage(Message message, EntryWriter out) {
        if (message instanceof Message.Fixed fixed) {
            names.name(out.constant(Kind.FIXED), fixed.value());
        } else if (message instanceof Message.HostValue host) {
            out.constant(Kind.HOST_VALUE).number(host.index());
        } else if (message instanceof Message.Gathered gathered) {
            names.name(out.constant(Kind.GATHERED), gathered.type());
            out.number(gathered.index());
        } else if (message instanceof Message.OneOf choice) {
            writeMessages(choice.options(), out.constant(Kind.ONE_OF).number(choice.index()));
        } else {
            Message.Made made = (Message.Made) message;
            writePart(made.maker(), out.constant(Kind.MADE));
            writeMessages(made.parts(), out);
        }
    }

    private void writeMessages(List<Message> messages, EntryWriter out) {
        out.number(messages.size());
        for (Message message : messages) writePart(message, out);
    }

    private void writeMaker(Maker maker, EntryWriter out) {
        if (maker instanceof Maker.Simple simple) {
            out.constant(Kind.SIMPLE).constant(simple);
        } else if (maker instanceof Maker.Format format) {
            names.name(out.constant(Kind.FORMAT), format.locale().equals(Locale.ROOT) ? null : format.locale());
        } else if (maker instanceof Maker.Call call) {
            names.name(out.constant(Kind.CALL), call.owner());
            out.text(call.name()).text(call.descriptor());
        } else if (maker instanceof Maker.ArrayOf array) {
            names.name(out.constant(Kind.ARRAY_OF), array.element());
        } else {
            PrintConversion c = (PrintConversion) maker;
            out.constant(Kind.CONVERSION).text(c.flags()).number(c.width()).number(c.precision());
            out.number(c.lanes()).text(c.length()).number(c.letter()).number(c.bits());
        }
    }

    private Object readPart(EntryReader in) {
        Kind kind = in.constant(KINDS);
        Object part = switch (kind) {
            case EARLIER -> read.get(in.integer());
            case FIXED -> new Message.Fixed(names.find(in));
            case HOST_VALUE -> new Message.HostValue(in.integer());
            case GATHERED -> new Message.Gathered(names.findClass(in), in.integer());
            case ONE_OF -> new Message.OneOf(in.integer(), readMessages(in));
            case MADE -> new Message.Made((Maker) readPart(in), readMessages(in));
            case SIMPLE -> in.constant(Maker.Simple.values());
            case FORMAT -> new Maker.Format(names.find(in) instanceof Locale locale ? locale : Locale.ROOT);
            case CALL -> new Maker.Call(names.findClass(in), in.text(), in.text());
            case ARRAY_OF -> new Maker.ArrayOf(names.findClass(in));
            case CONVERSION ->
                new PrintConversion(
                        in.text(),
                        in.integer(),
                        in.integer(),
                        in.integer(),
                        in.text(),
                        (char) in.number(),
                        in.integer());
        };
        if (kind != Kind.EARLIER) read.add(part);
        return part;
    }

    private List<Message> readMessages(EntryReader in) {
        List<Message> messages = new ArrayList<>();
        for (int left = in.integer(); left > 0; left--) messages.add((Message) readPart(in));
        return messages;
    }
}
