package report

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A run is saved as two files: one with a row for each time, and one with the setting.
const timesFile, settingFile = "times.csv", "setting.txt"

var header = []string{"workload", "n", "measure", "microseconds", "algorithm"}

func save(directory string, r Run) error {
	rows := [][]string{header}
	for _, c := range r.Cells {
		sides := []Variant{{"CUB", c.CUB.Device}, {"CUB wall", c.CUB.Wall}, {"tuned", c.Ours.Device}, {"wall", c.Ours.Wall}}
		for _, v := range append(sides, c.Variants...) {
			elapsed := fmt.Sprintf("%.2f", v.Time.Seconds()*1e6)
			rows = append(rows, []string{c.Workload, strconv.Itoa(int(c.Length)), v.Name, elapsed, c.Algorithm})
		}
	}
	var times strings.Builder
	if err := csv.NewWriter(&times).WriteAll(rows); err != nil {
		return err
	}
	return writeFiles(directory, map[string]string{timesFile: times.String(), settingFile: r.Setting + "\n"})
}

func load(directory string) (Run, error) {
	setting, err := os.ReadFile(filepath.Join(directory, settingFile))
	if err != nil {
		return Run{}, err
	}
	file, err := os.Open(filepath.Join(directory, timesFile))
	if err != nil {
		return Run{}, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return Run{}, fmt.Errorf("%s: %w", file.Name(), err)
	}
	if len(rows) == 0 || !slices.Equal(rows[0], header) {
		return Run{}, fmt.Errorf("%s does not start with the columns %q", file.Name(), header)
	}
	r := Run{Setting: strings.TrimSpace(string(setting))}
	for i, row := range rows[1:] {
		if err := r.addRow(row); err != nil {
			return Run{}, fmt.Errorf("%s:%d: %w", file.Name(), i+2, err)
		}
	}
	return r, nil
}

// addRow relies on the rows of a cell being adjacent, as save writes them.
func (r *Run) addRow(row []string) error {
	workload, measure, algorithm := row[0], row[2], row[4]
	length, err := ParseLength(row[1])
	if err != nil {
		return err
	}
	µs, err := strconv.ParseFloat(row[3], 64)
	if err != nil {
		return err
	}
	elapsed := Microseconds(µs)

	if n := len(r.Cells); n == 0 || r.Cells[n-1].Workload != workload || r.Cells[n-1].Length != length {
		r.Cells = append(r.Cells, Cell{Algorithm: algorithm, Workload: workload, Length: length})
	}
	c := &r.Cells[len(r.Cells)-1]
	switch measure {
	case "CUB":
		c.CUB.Device = elapsed
	case "CUB wall":
		c.CUB.Wall = elapsed
	case "tuned":
		c.Ours.Device = elapsed
	case "wall":
		c.Ours.Wall = elapsed
	default:
		c.Variants = append(c.Variants, Variant{measure, elapsed})
	}
	return nil
}
