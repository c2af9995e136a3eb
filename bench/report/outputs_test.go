package report

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sampleOutputs outputs = `cpu: some processor
BenchmarkQueue/bare-16   	  100	      3000 ns/op	       0 B/op
BenchmarkQueue/bare-16   	  100	      9000 ns/op	       0 B/op
BenchmarkQueue/bare-16   	  100	      4000 ns/op	       0 B/op
BenchmarkSort            	    1	1300000000 ns/op
BenchmarkSort-2          	    3	 650000000 ns/op	8314.88 MB/s
warpvec took 22.185ms, and more
BenchmarkProgram/heat/For    1    0.400 ms    0.200 CUDA-ms  0.50 ratio
BenchmarkScan/[1]uint32      1    0.100 ms   1.00 slowdown  0.50 first-s
BenchmarkScan/[3]uint8       1    0.700 ms   7.00 slowdown  0.40 first-s
BenchmarkScan/[2]uint8       1    0.200 ms   2.00 slowdown  0.90 first-s
BenchmarkTables/4-groups/GroupBy/uniform  1    2.000 ms   3.00 slowdown  0.90 first-s
BenchmarkTables/4-groups/GroupBy/Zipf     1    5.000 ms   7.50 slowdown  0.90 first-s
BenchmarkTables/4-groups/GroupBy/one-key  1    1.000 ms   1.50 slowdown  0.90 first-s
BenchmarkCPU/sum/int32    1  2.00 baseline-ms  4.00 ms  0.50 ratio
BenchmarkCPU/sort/uint64  1  9.00 baseline-ms  6.00 ms  1.50 ratio
`

func TestOutputsGiveFigures(t *testing.T) {
	for call, want := range map[string]string{
		`time "Queue/bare"`:           "4.00 µs",
		`time "Sort"`:                 "1.30 s",
		`time "Sort-2"`:               "650 ms",
		`speed "Sort-2"`:              "8.31 GB/s",
		`speedup "Sort" "Sort-2"`:     "2.0x",
		`metric "Scan/[3]uint8" "ms"`: "0.700",
		`printed "cpu: (.*)"`:         "some processor",
		`printedTime "took ([^,]*),"`: "22.2 ms",
		`programs`:                    "| heat/For | 0.200 | 0.400 | 0.50 |\n",
		`cliffs`:                      "| Scan | 3 | 1 | 7.00 | `[3]uint8` | 0.90 |\n",
		`cpuCells "CPU" "C++"`:        "| sum/int32 | 2.00 | 4.00 | 0.50 |\n| sort/uint64 |",
		`cpuGrid "CPU"`:               "| sum | 0.50 (4.00) |  |\n| sort |  | 1.50 (6.00) |\n",
		`cpuSummary "CPU"`:            "1.00x in the median and 0.50x at worst",
		`tableCalls "Tables"`:         "|\n| 4-groups | GroupBy | 2.00 | 3.00 | 5.00 |\n",
	} {
		got, err := evaluate(call, sampleOutputs.figures())
		require.NoError(t, err, call)
		assert.Contains(t, got, want, call)
	}
	for _, call := range []string{
		`time "Queue"`, `speed "Queue/bare"`, `speedup "Sort" "Unknown"`, `printed "gpu: (.*)"`, `printed "cpu"`,
		`printedTime "cpu: (.*)"`, `roundTrips "Unknown"`, `cpuGrid "Unknown"`,
	} {
		_, err := evaluate(call, sampleOutputs.figures())
		assert.Error(t, err, call)
	}
}

func TestTheGPUWinsFromTheLengthAfterItsLastLoss(t *testing.T) {
	var text outputs
	for power := 8; power <= 24; power += 2 {
		gpu := 1000
		if power == 12 {
			gpu = 3000
		}
		text += outputs(fmt.Sprintf("BenchmarkRoundTrip/A/2^%d/cpu-4 1 2000 ns/op\n", power))
		text += outputs(fmt.Sprintf("BenchmarkRoundTrip/A/2^%d/cuda-4 1 %d ns/op\n", power, gpu))
	}
	table, err := text.roundTripTable("A")
	require.NoError(t, err)
	assert.Contains(t, table, "| A | 2 / 1 | 2 / 3 | 2 / 1 | 2 / 1 | 2 / 1 | 2 / 1 | 2^14 |\n")
}
