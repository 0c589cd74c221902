/** Groups, joins, statistics, and the stages of a stream that cannot fuse with their readers. */
@NullMarked
package dev.merapi.internal.algorithm.query;

import org.jspecify.annotations.NullMarked;
