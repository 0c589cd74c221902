import dev.merapi.algorithm.DeviceVector
import dev.merapi.runtime.Context
import dev.merapi.runtime.Grid
import kotlin.math.abs
import kotlin.math.sqrt

@JvmRecord
data class Point(val x: Float, val y: Float) {
    fun length() = sqrt(x * x + y * y)
}

fun Int.digitSum(): Int {
    var rest = abs(this)
    var sum = 0
    for (place in 0 until 10) {
        sum += rest % 10
        rest /= 10
    }
    return sum
}

fun classify(x: Int) = when {
    x < 0 -> -1
    x in 0..99 -> x.coerceAtLeast(10)
    else -> x.digitSum()
}

fun main() = Context.open().use { gpu ->
    val ints = IntArray(10_000) { it * 37 % 1001 - 200 }
    val numbers = DeviceVector.of(gpu, ints)
    val modulus = ints[7] % 5 + 2

    val sum = numbers.filter { it % modulus == 0 }.map { it.toLong() * it }.reduce(0L) { a, b -> a + b }
    println("pipeline ${sum == ints.filter { it % modulus == 0 }.sumOf { it.toLong() * it }}")

    val data = numbers.pointer()
    gpu.queue().launch(Grid.of(numbers.size())) { t -> data[t.globalIndex()] = classify(data[t.globalIndex()]) }
    println("kernel ${numbers.toList() == ints.map(::classify)}")

    val points = List(1000) { Point(it % 31 - 15f, it % 17 * 0.5f) }
    val cloud = DeviceVector.of(gpu, Point::class.java, points)
    cloud.sortBy(Point::length)
    println("records ${cloud.map { it.copy(y = -it.y) }.toList() == points.sortedBy(Point::length).map { it.copy(y = -it.y) }}")

    val fault = runCatching { numbers.map { require(it >= 0) { "negative" }; it }.toList() }.exceptionOrNull()
    println("fault ${fault is IllegalArgumentException}")
}
