/** Merapi's pipelines on the partitions of a Spark Dataset. Uses Merapi's public API and Spark's. */
@NullMarked
package dev.merapi.spark;

import org.jspecify.annotations.NullMarked;
