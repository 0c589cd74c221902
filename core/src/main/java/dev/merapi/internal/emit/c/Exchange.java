package dev.merapi.internal.emit.c;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Shuffles or a ballot that the lanes of a warp do at once. Where they exchange through memory, all then share one barrier.
 *
 * @param offers what this lane gives to each
 * @param takes the statements that take the results
 */
record Exchange(List<String> offers, List<String> takes) {
    /** Exchanges take two halves of their memory by turns. */
    private static final int MOST_INTS = Target.EXCHANGE_BYTES / 2 / Integer.BYTES;

    private static final int MOST_WORDS = 4;

    /** The most shuffles in one, in a block of so many threads. */
    static int wordsOf(int threads) {
        return Math.clamp(MOST_INTS / threads, 1, MOST_WORDS);
    }

    static String shuffle(int word, String value, String lane) {
        return CExpressions.call("SHUFFLE", Integer.toString(word), value, lane);
    }

    static String ballot(String vote) {
        return CExpressions.call("BALLOT", vote);
    }

    String text() {
        StringBuilder text = new StringBuilder();
        for (int word = 0; word < offers.size(); word++) text.append("OFFER(" + word + ", " + offers.get(word) + "); ");
        return text + "MEET(); " + String.join(" ", takes) + " PART();";
    }

    /** A block's instructions, in an order that puts independent shuffles side by side: each list is those, or one other instruction. */
    static List<List<Value>> gather(List<Value> body, int words) {
        List<List<Value>> steps = new ArrayList<>();
        List<Value> shuffles = new ArrayList<>();
        // What needs their results, and so waits for the last of them.
        Set<Value> waiting = new LinkedHashSet<>();
        Runnable flush = () -> {
            if (!shuffles.isEmpty()) steps.add(List.copyOf(shuffles));
            for (Value value : waiting) steps.add(List.of(value));
            shuffles.clear();
            waiting.clear();
        };
        for (Value value : body) {
            boolean depends =
                    value.operands().stream().anyMatch(each -> shuffles.contains(each) || waiting.contains(each));
            boolean isShuffle = value.op() instanceof Op.Shuffle;
            boolean movable = !isShuffle && (value.isFree() || value.effects().isPure());
            if (isShuffle ? depends || shuffles.size() == words : !movable) flush.run();
            if (isShuffle) shuffles.add(value);
            else if (movable && depends) waiting.add(value);
            else steps.add(List.of(value));
        }
        flush.run();
        return steps;
    }
}
