package dev.merapi.testing;

import dev.merapi.internal.emit.VendorCompilers;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** The devices under test, and the extension behind {@link OnEveryDevice}. */
public final class TestDevices implements TestTemplateInvocationContextProvider {
    /** The ids of the devices under test. */
    public static List<String> ids() {
        String listed = System.getProperty("merapi.test.devices", "");
        if (!listed.isBlank())
            return Arrays.stream(listed.split(",")).map(String::strip).toList();
        Device best = Device.preferred();
        return best.isGpu() ? List.of("cpu", "sim", best.id()) : List.of("cpu", "sim");
    }

    @Override
    public boolean supportsTestTemplate(ExtensionContext test) {
        return true;
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext test) {
        return ids().stream().map(OnDevice::new);
    }

    private record OnDevice(String id) implements TestTemplateInvocationContext, ParameterResolver, AfterEachCallback {
        @Override
        public String getDisplayName(int invocationIndex) {
            return id;
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
            return Set.of(Context.class, Device.class)
                    .contains(parameter.getParameter().getType());
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext test) {
            if (parameter.getParameter().getType() == Device.class) return VendorCompilers.watched(id, test);
            return store(test).computeIfAbsent(id, _ -> Context.open(VendorCompilers.watched(id, test)));
        }

        /** A fault that a test left unreported fails that test, and not the next. */
        @Override
        public void afterEach(ExtensionContext test) {
            if (store(test).get(id) instanceof Context context) context.queue().finish();
        }

        private static ExtensionContext.Store store(ExtensionContext test) {
            return test.getRoot().getStore(ExtensionContext.Namespace.create(TestDevices.class));
        }
    }
}
