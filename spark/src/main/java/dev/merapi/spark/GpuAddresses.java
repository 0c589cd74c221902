package dev.merapi.spark;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.runtime.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns Spark's addresses into devices. An address counts all of the machine's cards, as the vendor's tool does, and a
 * device's index only those that the process may see.
 *
 * @param cards what {@code nvidia-smi} lists, which may be nothing
 * @param cudaNames the names of the {@code cuda} devices, by index
 */
record GpuAddresses(Map<String, String> environment, List<NvidiaCard> cards, List<String> cudaNames) {
    private static final String CUDA = "CUDA_VISIBLE_DEVICES";
    private static final String HIP = "HIP_VISIBLE_DEVICES";
    private static final String ROCR = "ROCR_VISIBLE_DEVICES";

    static String idOnThisMachine(String backEnd, String address) {
        GpuAddresses machine = backEnd.equals("cuda")
                ? new GpuAddresses(System.getenv(), NvidiaCard.installed(), namesOfCudaDevices())
                : new GpuAddresses(System.getenv(), List.of(), List.of());
        return machine.id(backEnd, address);
    }

    /** They are asked for one by one, since {@link Device#all} would start the other back ends' drivers. */
    private static List<String> namesOfCudaDevices() {
        List<String> names = new ArrayList<>();
        try {
            while (true) names.add(Device.named("cuda:" + names.size()).name());
        } catch (ComputeException noMore) {
            return names;
        }
    }

    String id(String backEnd, String address) {
        String index = switch (backEnd) {
            case "cuda" ->
                cards.stream()
                        .filter(card -> card.isCalled(address) && !selectsPartsOfCards())
                        .findFirst()
                        .map(this::indexOf)
                        .orElseGet(() -> placeIn(CUDA, address));
            // HIP selects among the cards that ROCr has left, and takes CUDA's variable if its own is not set.
            case "hip" -> placeIn(entries(HIP).isEmpty() ? CUDA : HIP, placeIn(ROCR, address));
            default -> address;
        };
        return backEnd + ":" + index;
    }

    /** The tool's list has no MIG instances. */
    private boolean selectsPartsOfCards() {
        return entries(CUDA).stream().anyMatch(entry -> entry.startsWith("MIG-"));
    }

    /** CUDA puts faster models first, and Merapi leaves old ones out. Both keep the cards of one model in order. */
    private String indexOf(NvidiaCard card) {
        List<String> selection = entries(CUDA);
        Stream<NvidiaCard> visible = selection.isEmpty()
                ? cards.stream()
                : selection.stream().flatMap(entry -> cards.stream().filter(each -> each.isCalled(entry)));
        int rank = visible.filter(each -> each.model().equals(card.model()))
                .toList()
                .indexOf(card);
        if (rank < 0) throw hidden(card.index(), CUDA);
        // With one model, nothing depends on the tool and CUDA spelling it alike.
        if (cards.stream().allMatch(each -> each.model().equals(card.model()))) return String.valueOf(rank);
        return IntStream.range(0, cudaNames.size())
                .filter(index -> cudaNames.get(index).equals(card.model()))
                .skip(rank)
                .mapToObj(String::valueOf)
                .findFirst()
                .orElseThrow(() -> new ComputeException(
                        ErrorCode.DEVICE_NOT_FOUND,
                        "Spark assigned GPU " + card.index() + " (" + card.model()
                                + "), but this executor's devices are "
                                + cudaNames
                                + "; run 'merapi devices' on it, and set CUDA_DEVICE_ORDER=PCI_BUS_ID if it has "
                                + CUDA));
    }

    private String placeIn(String variable, String address) {
        List<String> selection = entries(variable);
        if (selection.contains(address)) return String.valueOf(selection.indexOf(address));
        // UUIDs say nothing of an index.
        if (selection.stream().noneMatch(entry -> entry.matches("\\d+"))) return address;
        throw hidden(address, variable);
    }

    private List<String> entries(String variable) {
        return Stream.of(environment.getOrDefault(variable, "").split(",", -1))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    private ComputeException hidden(String address, String variable) {
        return new ComputeException(
                ErrorCode.DEVICE_NOT_FOUND,
                "Spark assigned GPU " + address + ", which " + variable + "=" + environment.get(variable)
                        + " hides from this executor; let the discovery script list only the cards in that variable");
    }
}
