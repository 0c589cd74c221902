/** The orders that the factories of {@link dev.merapi.kernel.DeviceComparator} give. Uses only {@code kernel}. */
@NullMarked
package dev.merapi.internal.kernel.order;

import org.jspecify.annotations.NullMarked;
