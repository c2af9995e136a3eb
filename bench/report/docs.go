package report

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"
)

const resultsDirectory = "docs/results"

var (
	pagesWithFigures = []string{"README.md", "docs/generate.md", "docs/performance.md", "docs/scale.md"}
	chartedInDocs    = []string{"MergeSort", "Transform"}
)

// UpdateDocs rewrites the tables, charts and figures in the repository at root, from what is saved in docs/results.
func UpdateDocs(root string) error {
	files, err := docs(root)
	if err != nil {
		return err
	}
	return writeFiles(root, files)
}

// docs returns what each file that shows figures should hold, by its path from root.
func docs(root string) (map[string]string, error) {
	run, err := load(filepath.Join(root, resultsDirectory))
	if err != nil {
		return nil, err
	}
	printed, err := loadOutputs(filepath.Join(root, resultsDirectory))
	if err != nil {
		return nil, err
	}
	figures := run.figures()
	maps.Copy(figures, printed.figures())

	files := map[string]string{resultsDirectory + "/tables.md": run.tables()}
	for _, g := range run.grids() {
		if slices.Contains(chartedInDocs, g.algorithm) {
			files[resultsDirectory+"/"+g.chartFile()] = g.chart(run.Setting)
		}
	}
	for _, name := range pagesWithFigures {
		page, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		files[name], err = fillIn(string(page), figures)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return files, nil
}

// A figure stands between two comments. The first holds a call of a function that a method named figures lists, in the
// syntax of text/template:
//
//	<!--= ratio "scan/int32" 28 -->1.19<!--/-->
var figurePattern = regexp.MustCompile(`(?s)<!--= (.*?) -->(.*?)<!--/-->`)

// fillIn returns the page with each of its figures computed afresh.
func fillIn(page string, figures template.FuncMap) (string, error) {
	if strings.Count(page, "<!--=") != len(figurePattern.FindAllString(page, -1)) {
		return "", errors.New("a figure's comments are malformed, or one is missing")
	}
	var failures []error
	filled := figurePattern.ReplaceAllStringFunc(page, func(old string) string {
		call := figurePattern.FindStringSubmatch(old)[1]
		figure, err := evaluate(call, figures)
		failures = append(failures, err)
		if strings.HasSuffix(figure, "\n") { // A table needs blank lines around it.
			figure = "\n\n" + figure + "\n"
		}
		return "<!--= " + call + " -->" + figure + "<!--/-->"
	})
	return filled, errors.Join(failures...)
}

func evaluate(call string, figures template.FuncMap) (string, error) {
	parsed, err := template.New(call).Funcs(figures).Parse("{{" + call + "}}")
	if err != nil {
		return "", err
	}
	var figure strings.Builder
	err = parsed.Execute(&figure, nil)
	return figure.String(), err
}

// figures lists what a page may ask for. A length is given as its power of two, and times are in µs.
func (r Run) figures() template.FuncMap {
	ofCell := func(text func(Cell) string) any {
		return func(workload string, power int) (string, error) {
			c, ok := r.cell(workload, 1<<power)
			if !ok {
				return "", fmt.Errorf("%s was not timed at 2^%d", workload, power)
			}
			return text(c), nil
		}
	}
	distinct := r.distinct()
	return template.FuncMap{
		"summary":   r.summaryTable,
		"families":  r.familyTable,
		"headline":  r.headlineTable,
		"losses":    r.lossTable,
		"overheads": r.overheadTable,

		"cells":      func() int { return len(distinct.Cells) },
		"cellsUnder": distinct.countUnder,
		"median":     func() string { return twoDecimals(median(distinct.each(Cell.ratio))) },
		"wallMedian": func() string { return twoDecimals(median(distinct.each(Cell.wallRatio))) },
		"worst":      func() string { return twoDecimals(slices.Min(distinct.each(Cell.ratio))) },

		"ratio":     ofCell(func(c Cell) string { return twoDecimals(c.ratio()) }),
		"cub":       ofCell(func(c Cell) string { return microseconds(c.CUB.Device) }),
		"ours":      ofCell(func(c Cell) string { return microseconds(c.Ours.Device) }),
		"cubWall":   ofCell(func(c Cell) string { return microseconds(c.CUB.Wall) }),
		"wall":      ofCell(func(c Cell) string { return microseconds(c.Ours.Wall) }),
		"ratioOver": r.ratioOver,

		"meanOf":   r.summarizing(geometricMean),
		"medianOf": r.summarizing(median),
		"worstOf":  r.summarizing(slices.Min),
	}
}

// ratioOver returns the time of one of a cell's variants over ours.
func (r Run) ratioOver(variant, workload string, power int) (string, error) {
	c, _ := r.cell(workload, 1<<power)
	elapsed, ok := c.variant(variant)
	if !ok {
		return "", fmt.Errorf("%s at 2^%d has no variant %q", workload, power, variant)
	}
	return twoDecimals(float64(elapsed) / float64(c.Ours.Device)), nil
}

// summarizing returns the figure that summarizes the ratios, at one length, of the workloads that match a regular
// expression.
func (r Run) summarizing(summary func([]float64) float64) func(pattern string, power int) (string, error) {
	return func(pattern string, power int) (string, error) {
		workloads, err := regexp.Compile(pattern)
		if err != nil {
			return "", err
		}
		ratios := r.where(func(c Cell) bool { return c.Length == 1<<power && workloads.MatchString(c.Workload) }).each(Cell.ratio)
		if ratios == nil {
			return "", fmt.Errorf("no workload that matches %s was timed at 2^%d", pattern, power)
		}
		return twoDecimals(summary(ratios)), nil
	}
}
