package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// roundTripTable sets the CPU beside the GPU for some workloads of BenchmarkRoundTrip.
func (o outputs) roundTripTable(workloads ...string) (string, error) {
	const least, most = 8, 24
	shown := []int{10, 12, 14, 16, 20, 24}
	heading := []string{"µs, CPU / GPU"}
	for _, power := range shown {
		heading = append(heading, fmt.Sprintf("2^%d", power))
	}
	rows := [][]string{append(heading, "The GPU wins from")}
	for _, workload := range workloads {
		row := []string{workload}
		winsFrom := least
		for power := least; power <= most; power += 2 {
			name := fmt.Sprintf("RoundTrip/%s/2^%d/", workload, power)
			cpu, cpuErr := o.metric(name+"cpu", "ns/op")
			gpu, gpuErr := o.metric(name+"cuda", "ns/op")
			if err := cmp.Or(cpuErr, gpuErr); err != nil {
				return "", err
			}
			if gpu >= cpu {
				winsFrom = power + 2
			}
			if slices.Contains(shown, power) {
				row = append(row, fmt.Sprintf("%.0f / %.0f", cpu/1e3, gpu/1e3))
			}
		}
		rows = append(rows, append(row, fmt.Sprintf("2^%d", winsFrom)))
	}
	return markdown(rows), nil
}

// programTable shows all that bench/programs timed.
func (o outputs) programTable() string {
	ours, cuda := o.benchmarks("ms"), o.benchmarks("CUDA-ms")
	rows := [][]string{{"Program", "CUDA, ms", "Ours, ms", "Ratio"}}
	for _, name := range slices.Sorted(maps.Keys(cuda)) {
		title := strings.TrimPrefix(name, "Program/")
		rows = append(rows, []string{title, threeDigits(cuda[name]), threeDigits(ours[name]), twoDecimals(cuda[name] / ours[name])})
	}
	return markdown(rows)
}

// cliffTable sums up the output of bench/cliffs, with a row for all cells whose names start alike.
func (o outputs) cliffTable() string {
	slowdown, firstUse := o.benchmarks("slowdown"), o.benchmarks("first-s")
	groups := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(slowdown)) {
		group, _, _ := strings.Cut(name, "/")
		groups[group] = append(groups[group], name)
	}
	delete(groups, "Tables") // These two have tables of their own.
	delete(groups, "CPUTables")
	rows := [][]string{{"Cells", "Number", "Over 3 times slower", "Worst slowdown", "Which", "Longest first use, s"}}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		names := groups[group]
		var slowdowns, firstUses []float64
		slow := 0
		for _, name := range names {
			if slowdown[name] > 3 {
				slow++
			}
			slowdowns = append(slowdowns, slowdown[name])
			firstUses = append(firstUses, firstUse[name])
		}
		worst := names[slices.Index(slowdowns, slices.Max(slowdowns))]
		rows = append(rows, []string{
			group, fmt.Sprint(len(names)), fmt.Sprint(slow), twoDecimals(slowdown[worst]),
			"`" + strings.TrimPrefix(worst, group+"/") + "`", twoDecimals(slices.Max(firstUses)),
		})
	}
	return markdown(rows)
}

// tableCallTable lists the calls on tables. Of a call's cells with skewed keys it shows only the slowest.
func (o outputs) tableCallTable(family string) string {
	elapsed, slowdown := o.benchmarks("ms"), o.benchmarks("slowdown")
	slowest := map[string]float64{}
	var names []string
	for _, name := range o.inOrder(slowdown) {
		parts := strings.Split(name, "/")
		if parts[0] != family {
			continue
		}
		if len(parts) > 3 && parts[3] != "uniform" && slowdown[strings.Join(parts[:3], "/")+"/uniform"] > 0 {
			uniform := strings.Join(parts[:3], "/") + "/uniform"
			slowest[uniform] = max(slowest[uniform], elapsed[name])
			continue
		}
		names = append(names, name)
	}
	rows := [][]string{{"Work", "Call", "ms", "Over its baseline's", "Slowest skewed keys, ms"}}
	for _, name := range names {
		parts := strings.Split(name, "/")
		call, skewed := strings.TrimSuffix(strings.Join(parts[2:], "/"), "/uniform"), ""
		if slowest[name] > 0 {
			skewed = threeDigits(slowest[name])
		}
		rows = append(rows, []string{parts[1], call, threeDigits(elapsed[name]), twoDecimals(slowdown[name]), skewed})
	}
	return markdown(rows)
}

// inOrder returns the names of some benchmarks in the order in which they ran.
func (o outputs) inOrder(benchmarks map[string]float64) []string {
	position := func(name string) int { return strings.Index(string(o), "Benchmark"+name+" ") }
	return slices.SortedFunc(maps.Keys(benchmarks), func(a, b string) int { return position(a) - position(b) })
}
