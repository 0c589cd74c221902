package dev.merapi.internal.emit;

import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.report.Location;
import dev.merapi.kernel.FastMath;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@link VendorCompilers} does not reach: the targets with other instructions, and odd names. */
class TargetsTest {
    @Test
    void ptxForOldCardsAndWithOddNamesAssembles() throws IOException {
        Pointer<Float> data = Compiled.pointer(float.class);
        KernelCode floats =
                Compiled.lowered(t -> data.set(t.globalIndex(), Math.max(FastMath.tanh(data.get(0)), data.get(1))));
        KernelCode named =
                Compiled.storing(Double.NaN, "ядро(); }", new Location("a.B", "c", "é\"\\\n%.java", 3, null));
        for (int sm : new int[] {70, 75, 80}) {
            // CUDA 13's ptxas reads PTX for sm_70, but makes code only for newer cards.
            Batches.assemble(List.of(Compiled.ptx(floats, sm), Compiled.ptx(named, sm)), "sm_" + Math.max(sm, 75));
        }
    }
}
