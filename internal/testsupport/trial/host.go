package trial

import (
	"bytes"
	_ "embed" // For host.hpp.
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/skip"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/ops"
)

//go:embed host.hpp
var hostHeader string

// NeedHost skips a test if translations cannot be run on this host, or with WARPVEC_REQUIRE set fails it.
func NeedHost(t testing.TB) {
	t.Helper()
	_, err := exec.LookPath("g++")
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		err = errors.New("translations are run on linux/amd64 only")
	}
	skip.WithoutCompiler(t, "g++", err)
}

// program is a C++ program under construction. Its main function calls jobs, the function templates of host.hpp.
type program struct {
	decls []*translate.Decl
	main  strings.Builder
	input []byte
}

// add appends a job for the operator f. The types are the job's template arguments after the fault and the functor.
func (p *program) add(job string, n int, f any, types ...reflect.Type) (translate.Operator, error) {
	operator, input, err := translate.Translate(f, p.input)
	if err != nil {
		return operator, err
	}
	p.decls = append(p.decls, operator.Decl)
	p.input = input
	names := []string{"go::Fault", operator.Decl.Name}
	for _, t := range types {
		decl, err := translate.Type(t)
		if err != nil {
			return operator, err
		}
		p.decls = append(p.decls, decl)
		names = append(names, decl.Name)
	}
	fmt.Fprintf(&p.main, "  %s<%s>(%d);\n", job, strings.Join(names, ", "), n)
	return operator, nil
}

// run compiles the program so that any undefined behaviour or stray access ends it, and returns its output.
func (p *program) run() (*bytes.Buffer, error) {
	dir, err := os.MkdirTemp("", "trial")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	executable := filepath.Join(dir, "trial")
	compile := exec.Command("g++", "-std=c++17", "-w", "-O0", "-ffp-contract=off", "-fsanitize=undefined,address",
		"-fno-sanitize-recover=all", "-x", "c++", "-", "-o", executable)
	compile.Stdin = strings.NewReader(hostHeader + translate.Source(p.decls...) + "int main() {\n" + p.main.String() + "}\n")
	if log, err := compile.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("g++: %w\n%.4000s", err, log)
	}
	var output, log bytes.Buffer
	run := exec.Command(executable)
	run.Env = append(os.Environ(), "ASAN_OPTIONS=detect_leaks=0")
	run.Stdin = bytes.NewReader(p.input)
	run.Stdout, run.Stderr = &output, &log
	if err := run.Run(); err != nil {
		return nil, fmt.Errorf("the translation failed: %w\n%.4000s", err, &log)
	}
	return &output, nil
}

func bytesOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// readOutcome reads a value of type t, and then the number of the check that failed, which is 0 if none did.
func readOutcome(output *bytes.Buffer, t reflect.Type) Outcome {
	value := reflect.New(t).Elem()
	copy(bytesOf(value), output.Next(int(t.Size())))
	outcome := Outcome{Value: value.Interface()}
	if site := binary.NativeEndian.Uint32(output.Next(4)); site != 0 {
		outcome.Panic = translate.FaultError(site)
	}
	return outcome
}

// OnHost returns the outcomes of each case's translation, compiled by g++.
func OnHost(cases []Case) ([][]Outcome, error) {
	groups := slices.Collect(slices.Chunk(cases, len(cases)/runtime.GOMAXPROCS(0)+1))
	outcomes, problems := make([][][]Outcome, len(groups)), make([]error, len(groups))
	inParallel(len(groups), func(i int) { outcomes[i], problems[i] = onHost(groups[i]) })
	return slices.Concat(outcomes...), errors.Join(problems...)
}

func onHost(cases []Case) ([][]Outcome, error) {
	var p program
	var problems []error
	canFault := make([]bool, len(cases))
	for i, c := range cases {
		operator, err := p.add("run_calls", c.as.Len(), c.Func, c.as.Type().Elem(), c.bs.Type().Elem())
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", c.Name, err))
		}
		canFault[i] = operator.CanFault
		p.input = append(binary.NativeEndian.AppendUint64(p.input, uint64(len(c.span))), c.span...)
		for input := range c.as.Len() {
			p.input = append(append(p.input, bytesOf(c.as.Index(input))...), bytesOf(c.bs.Index(input))...)
		}
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	output, err := p.run()
	if err != nil {
		return nil, err
	}
	outcomes := make([][]Outcome, len(cases))
	for i, c := range cases {
		for range c.as.Len() {
			outcome := readOutcome(output, reflect.TypeOf(c.Func).Out(0))
			if outcome.Panic != nil && !canFault[i] {
				return nil, fmt.Errorf("%s was said not to fault: %w", c.Name, outcome.Panic)
			}
			outcomes[i] = append(outcomes[i], outcome)
		}
	}
	return outcomes, nil
}

// LoopOnHost calls the translation of body for each i below n, or until it panics, with a Span of data.
// It returns the Span's elements afterwards.
func LoopOnHost[T any](data []T, n int, body func(device.Span[T], int)) ([]T, error) {
	cpu, err := device.Open("cpu")
	if err != nil {
		return nil, err
	}
	defer cpu.Close()
	vector, err := device.FromSlice(cpu, data)
	if err != nil {
		return nil, err
	}
	var p program
	elements := reflect.ArrayOf(len(data), reflect.TypeFor[T]())
	if _, err := p.add("run_loop", n, ops.BindFor(vector.Span(), body), elements); err != nil {
		return nil, err
	}
	p.input = append(p.input, unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), elements.Size())...)
	output, err := p.run()
	if err != nil {
		return nil, err
	}
	outcome := readOutcome(output, elements)
	after := make([]T, len(data))
	reflect.Copy(reflect.ValueOf(after), reflect.ValueOf(outcome.Value))
	return after, outcome.Panic
}
