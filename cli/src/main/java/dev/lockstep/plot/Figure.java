package dev.lockstep.plot;

import de.erichseifert.vectorgraphics2d.VectorGraphics2D;
import de.erichseifert.vectorgraphics2d.svg.SVGProcessor;
import de.erichseifert.vectorgraphics2d.util.PageSize;
import dev.lockstep.internal.io.AtomicFile;
import java.awt.BasicStroke;
import java.awt.Color;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** One panel of curves over a logarithmic axis. Points that are not finite, or that a log axis cannot show, are left out. */
public final class Figure {
    private static final int WIDTH = 640;
    private static final int HEIGHT = 460;

    /** Okabe and Ito's colours, which colour-blind readers can tell apart. */
    private static final int[] COLOURS = {0x0072B2, 0xE69F00, 0x009E73, 0xD55E00, 0xCC79A7, 0x56B4E9};

    private final XYChart chart;
    private final boolean logY;
    private int curves;

    public Figure(String title, String xTitle, String yTitle, boolean logY) {
        this.logY = logY;
        chart = new XYChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title(title)
                .xAxisTitle(xTitle)
                .yAxisTitle(yTitle)
                .build();
        chart.getStyler()
                .setXAxisLogarithmic(true)
                .setYAxisLogarithmic(logY)
                .setLocale(Locale.ROOT)
                // Solid, as each dash would become a shape of its own in the file.
                .setPlotGridLinesStroke(new BasicStroke(0.5f))
                .setPlotGridLinesColor(new Color(0xE4E4E4));
        chart.getStyler()
                .setChartBackgroundColor(Color.WHITE)
                .setLegendPosition(Styler.LegendPosition.OutsideS)
                .setLegendBorderColor(Color.WHITE)
                .setMarkerSize(6);
    }

    /** Adds what was measured. */
    public Figure curve(String name, double[] x, double[] y) {
        Color colour = new Color(COLOURS[curves++ % COLOURS.length]);
        add(name, x, y)
                .ifPresent(series -> series.setMarker(SeriesMarkers.CIRCLE)
                        .setMarkerColor(colour)
                        .setLineColor(colour)
                        .setLineStyle(SeriesLines.SOLID));
        return this;
    }

    /** Adds what theory says of the last curve, dashed and in its colour. */
    public Figure theory(String name, double[] x, double[] y) {
        Color colour = new Color(COLOURS[(curves - 1) % COLOURS.length]);
        add(name, x, y)
                .ifPresent(series -> series.setMarker(SeriesMarkers.NONE)
                        .setLineColor(colour)
                        .setLineStyle(SeriesLines.DASH_DASH));
        return this;
    }

    private Optional<XYSeries> add(String name, double[] x, double[] y) {
        int[] shown = IntStream.range(0, x.length)
                .filter(i -> x[i] > 0 && Double.isFinite(y[i]) && (!logY || y[i] > 0))
                .toArray();
        return shown.length == 0
                ? Optional.empty()
                : Optional.of(chart.addSeries(
                        name,
                        Arrays.stream(shown).mapToDouble(i -> x[i]).toArray(),
                        Arrays.stream(shown).mapToDouble(i -> y[i]).toArray()));
    }

    /** Writes the panels side by side, as SVG. */
    public static void save(Path file, List<Figure> panels) throws IOException {
        VectorGraphics2D graphics = new VectorGraphics2D();
        for (Figure panel : panels) {
            panel.chart.paint(graphics, WIDTH, HEIGHT);
            graphics.translate(WIDTH, 0);
        }
        ByteArrayOutputStream svg = new ByteArrayOutputStream();
        new SVGProcessor()
                .getDocument(graphics.getCommands(), new PageSize(WIDTH * panels.size(), HEIGHT))
                .writeTo(svg);
        AtomicFile.write(file, svg::writeTo);
    }
}
