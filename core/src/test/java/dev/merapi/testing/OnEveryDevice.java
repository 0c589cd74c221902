package dev.merapi.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test once for each device in {@code -Dmerapi.test.devices=cpu,sim,sim:64,cuda,opencl,hip}, with a {@code
 * Context} or {@code Device} parameter. A listed device that is missing fails the test. Unset, the devices are cpu, sim
 * and any GPU. All tests share one context for each device, so a test that closes a context opens its own.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Tag("conformance")
@TestTemplate
@ExtendWith(TestDevices.class)
public @interface OnEveryDevice {}
