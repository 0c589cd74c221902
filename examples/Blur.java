import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.FileImageInputStream;
import javax.imageio.stream.ImageInputStream;

/**
 * Blurs a PNG or a JPEG with a Gaussian, in two passes of a 2-D kernel. It keeps no metadata, such as a rotation tag.
 *
 * <pre>./merapi run examples/Blur.java IN OUT [RADIUS]</pre>
 */
class Blur {
    /** The channels are premultiplied by alpha, so that the colour of a clear pixel does not bleed. */
    record Pixel(float a, float r, float g, float b) {
        Pixel plus(int argb, float weight) {
            return new Pixel(
                    a + (argb >>> 24) * weight,
                    r + ((argb >> 16) & 255) * weight,
                    g + ((argb >> 8) & 255) * weight,
                    b + (argb & 255) * weight);
        }

        int packed() {
            return (Math.round(a) << 24) | (Math.round(r) << 16) | (Math.round(g) << 8) | Math.round(b);
        }
    }

    void main(String[] args) {
        System.setProperty("java.awt.headless", "true");
        if (args.length < 2 || args.length > 3) throw fail("the arguments are IN OUT [RADIUS]");
        if (!args[1].matches("(?is).*\\.(png|jpe?g)")) throw fail(args[1] + " must end in .png, .jpg or .jpeg");
        if (args.length == 3 && !args[2].matches("[1-9][0-9]{0,2}"))
            throw fail("the radius is from 1 to 999, not " + args[2]);
        float[] weights = gaussian(args.length == 3 ? Integer.parseInt(args[2]) : 8);

        BufferedImage image = read(args[0]);
        int width = image.getWidth();
        int height = image.getHeight();
        int[] pixels = ((DataBufferInt) image.getRaster().getDataBuffer()).getData();
        try (Context gpu = Context.open();
                DeviceVector<Integer> picture = DeviceVector.of(gpu, pixels);
                DeviceVector<Integer> between = DeviceVector.allocate(gpu, int.class, pixels.length)) {
            blur(gpu, picture.pointer(), between.pointer(), width, height, weights, 1, 0);
            blur(gpu, between.pointer(), picture.pointer(), width, height, weights, 0, 1);
            picture.copyTo(MemorySegment.ofArray(pixels));
            write(image, args[1]);
            IO.println("Blurred " + width + " x " + height + " pixels on "
                    + gpu.device().name());
        }
    }

    /** Blurs along the direction (dx, dy). Beyond its edge the image repeats the edge's pixels. */
    void blur(
            Context gpu,
            DevicePtr<Integer> in,
            DevicePtr<Integer> out,
            int width,
            int height,
            float[] weights,
            int dx,
            int dy) {
        int radius = weights.length / 2;
        gpu.queue().launch(Grid.of(width, height), t -> {
            Pixel sum = new Pixel(0, 0, 0, 0);
            for (int step = -radius; step <= radius; step++) {
                long x = Math.clamp(t.globalIndex() + (long) step * dx, 0, width - 1);
                long y = Math.clamp(t.globalIndexY() + (long) step * dy, 0, height - 1);
                sum = sum.plus(in.get(y * width + x), weights[step + radius]);
            }
            out.set(t.globalIndexY() * width + t.globalIndex(), sum.packed());
        });
    }

    float[] gaussian(int radius) {
        double[] curve = IntStream.rangeClosed(-radius, radius)
                .mapToDouble(x -> Math.exp(-2.0 * x * x / (radius * radius)))
                .toArray();
        double total = Arrays.stream(curve).sum();
        float[] weights = new float[curve.length];
        for (int i = 0; i < curve.length; i++) weights[i] = (float) (curve[i] / total);
        return weights;
    }

    BufferedImage read(String name) {
        if (!Files.isRegularFile(Path.of(name))) throw fail(name + " is not a file");
        try (ImageInputStream in = new FileImageInputStream(new File(name))) {
            Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
            if (!readers.hasNext()) throw fail(name + " is not a PNG or a JPEG");
            ImageReader reader = readers.next();
            reader.setInput(in, true, true);
            // Of a JPEG that ends early, the reader only warns.
            reader.addIIOReadWarningListener((_, warning) -> {
                if (warning.startsWith("Truncated")) throw fail(name + " is damaged: " + warning);
            });
            BufferedImage image = reader.read(0);
            int space = image.getColorModel().getColorSpace().getType();
            if (space == ColorSpace.TYPE_CMYK) throw fail(name + " is in CMYK; convert it to RGB first");
            boolean greyWithAlpha =
                    space == ColorSpace.TYPE_GRAY && image.getColorModel().hasAlpha();
            return convert(greyWithAlpha ? asRgba(image) : image, BufferedImage.TYPE_INT_ARGB_PRE);
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            throw fail(name + " is damaged or too large: " + e.getMessage());
        }
    }

    /** The JDK would take such an image's greys for linear ones, and brighten them. */
    BufferedImage asRgba(BufferedImage grey) {
        BufferedImage result = new BufferedImage(grey.getWidth(), grey.getHeight(), BufferedImage.TYPE_INT_ARGB);
        int excessBits = grey.getColorModel().getComponentSize(0) - 8;
        for (int y = 0; y < grey.getHeight(); y++) {
            for (int x = 0; x < grey.getWidth(); x++) {
                int level = grey.getRaster().getSample(x, y, 0) >> excessBits;
                int alpha = grey.getRaster().getSample(x, y, 1) >> excessBits;
                result.setRGB(x, y, (alpha << 24) | (level * 0x010101));
            }
        }
        return result;
    }

    /** Encodes first, so that an image that the format cannot hold leaves an existing file alone. */
    void write(BufferedImage image, String name) {
        boolean png = name.toLowerCase(Locale.ROOT).endsWith(".png");
        ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        try {
            ImageIO.write(
                    convert(image, png ? BufferedImage.TYPE_INT_ARGB : BufferedImage.TYPE_INT_RGB),
                    png ? "png" : "jpeg",
                    encoded);
            Files.write(Path.of(name), encoded.toByteArray());
        } catch (IOException e) {
            throw fail(name + " cannot be written: " + e);
        }
    }

    /** What is clear becomes white in a type that has no alpha. */
    BufferedImage convert(BufferedImage image, int type) {
        BufferedImage result = new BufferedImage(image.getWidth(), image.getHeight(), type);
        Graphics2D canvas = result.createGraphics();
        canvas.drawImage(image, 0, 0, result.getColorModel().hasAlpha() ? null : Color.WHITE, null);
        canvas.dispose();
        return result;
    }

    Error fail(String message) {
        System.err.println("Blur: " + message);
        System.exit(1);
        return new AssertionError();
    }
}
