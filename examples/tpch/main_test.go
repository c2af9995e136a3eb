package main

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warpvec/warpvec/device"
)

//go:embed tables.sql
var tablesSQL string

// someTables returns a directory of small tables, and a device that refuses what a GPU would.
func someTables(t *testing.T) (directory string, dev *device.Device) {
	t.Helper()
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skipf("skipped: %v", err)
	}
	directory = t.TempDir()
	if _, err := runDuckDB("duckdb", directory, "SET VARIABLE scale = 0.1;\n"+tablesSQL); err != nil {
		t.Fatal(err)
	}
	t.Setenv("WARPVEC_STRICT", "1")
	dev, err := device.Open("auto")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() })
	return directory, dev
}

func TestTheAnswersAreDuckDBs(t *testing.T) {
	directory, dev := someTables(t)
	var out strings.Builder
	if err := compare(&out, dev, "duckdb", directory); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), " 0 rows") {
		t.Errorf("an empty answer shows nothing:\n%s", &out)
	}
	t.Log(&out)
}

func TestADamagedFileIsNamed(t *testing.T) {
	directory, dev := someTables(t)
	if err := os.Truncate(filepath.Join(directory, "orders.parquet"), 1000); err != nil {
		t.Fatal(err)
	}
	if _, err := onDevice(dev, directory, queries[1]); err == nil || !strings.Contains(err.Error(), "orders.parquet") {
		t.Errorf("the error is %v", err)
	}
}

func TestOnlyAveragesMayDiffer(t *testing.T) {
	if !(answer{{"0.5000000000"}}).equals(answer{{"0.5"}}) || (answer{{"0.50"}}).equals(answer{{"0.5"}}) {
		t.Error("answers compare wrongly")
	}
}
