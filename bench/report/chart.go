package report

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

func (g *grid) chartFile() string {
	return strings.ToLower(strings.ReplaceAll(g.algorithm, " ", "-")) + ".svg"
}

// chart draws a grid's ratios as SVG: a line for each workload, with a dot for each length, on a log scale.
func (g *grid) chart(setting string) string {
	lengths := g.lengths()
	const left, right, top, rowHeight = 210, 730, 76, 15
	colours := []string{"#56b4e9", "#009e73", "#e69f00", "#000000", "#cc79a7", "#d55e00", "#0072b2"}
	lowest, highest := 0.95, 1.05
	for _, c := range g.Cells {
		lowest, highest = min(lowest, c.ratio()), max(highest, c.ratio())
	}
	x := func(ratio float64) float64 {
		return left + (right-left)*math.Log(ratio/lowest)/math.Log(highest/lowest)
	}
	bottom := top + rowHeight*len(g.workloads)

	var svg strings.Builder
	text := func(x float64, y int, anchor, content string) {
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(content))
	}
	line := func(x1 float64, y1 int, x2 float64, y2 int, colour string) {
		fmt.Fprintf(&svg, `<path d="M%.0f %dL%.0f %d" stroke="%s"/>`+"\n", x1, y1, x2, y2, colour)
	}
	dot := func(x float64, y int, n Length) {
		colour := colours[slices.Index(lengths, n)%len(colours)]
		fmt.Fprintf(&svg, `<circle cx="%.0f" cy="%d" r="4" fill="%s" opacity=".8"/>`+"\n", x, y, colour)
	}

	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="760" height="%d" font-family="sans-serif" `+
		`font-size="11"><rect width="100%%" height="100%%" fill="white"/>`+"\n", bottom+5)
	text(10, 18, "start", fmt.Sprintf("%s: CUB's time over ours; right of 1 is a win. %s", g.algorithm, setting))
	for i, n := range lengths {
		dot(float64(left+76*i), 34, n)
		text(float64(left+76*i+8), 38, "start", n.String())
	}
	for _, tick := range []float64{0.25, 0.5, 0.75, 0.9, 0.95, 1, 1.05, 1.1, 1.25, 1.5, 2, 3, 5, 10, 30, 100} {
		crowded := tick != 1 && math.Abs(x(tick)-x(1)) < 30
		if tick >= lowest && tick <= highest && !crowded {
			line(x(tick), top-12, x(tick), bottom-8, "#ccc")
			text(x(tick), top-16, "middle", fmt.Sprint(tick))
		}
	}
	line(x(1), top-12, x(1), bottom-8, "black")
	for i, name := range g.workloads {
		y := top + rowHeight*i
		text(left-12, y+4, "end", name)
		line(left, y, right, y, "#eee")
		for _, n := range lengths {
			if c, ok := g.cell(name, n); ok {
				dot(x(c.ratio()), y, n)
			}
		}
	}
	svg.WriteString("</svg>\n")
	return svg.String()
}
