// Package ops is about operators: the ordinary Go functions that algorithms and ranges take.
//
// The CPU calls an operator. A GPU runs a translation of its source, so a package that defines operators embeds
// its source and registers it, once:
//
//	//go:embed *.go
//	var source embed.FS
//
//	func init() { ops.Register(source) }
//
// An operator means on a GPU what it means in Go. It may use numbers, structs, methods, generics, closures, strings,
// errors, interfaces, package variables that never change, package math, and allocation and recursion within small
// limits. It may not use maps, channels, goroutines, defer, fmt, reflection or the operating system, nor follow a
// captured slice into the host's memory. The page docs/operators.md has the details.
//
// To call the rest of the standard library or another module, or to read package variables that do change, add this
// line and run go generate, as docs/generate.md describes:
//
//	//go:generate go tool warpvec generate
package ops

import (
	"embed"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/internal/translate/source"
)

var (
	// ErrUntranslatable is wrapped by the error for an operator that cannot run on a GPU. That error gives the
	// file, the line, the construct and what to do instead.
	ErrUntranslatable = errs.Untranslatable

	// ErrPanic is wrapped by the error for an operator that panicked, or on a GPU would have. That error gives
	// the file, the line and the cause.
	ErrPanic = errs.Panic
)

//go:embed *.go
var ownSource embed.FS

func init() { Register(ownSource) }

// Register makes the source of the caller's package known, so that its functions can be operators, or be called by
// operators, on a GPU. The argument must be a variable that the calling file declares with //go:embed *.go.
// Nothing is read until an operator needs it, so mistakes are reported then.
func Register(files embed.FS) { source.RegisterCaller(files, 1) }

// RegisterGenerated is called by the files that "warpvec generate" writes, and by no other code. It makes the source in
// the named archive among files known, with the addresses of the package variables and functions in symbols.
func RegisterGenerated(files embed.FS, archive string, symbols map[string]any) {
	source.RegisterBundle(files, archive, symbols, 1)
}

// Check returns nil if f can run on a GPU, and otherwise an error that wraps [ErrUntranslatable].
// It needs neither a GPU nor NVRTC.
func Check(f any) error {
	_, _, err := translate.Translate(f, nil)
	return err
}

// CUDA returns the CUDA C++ that f is translated to, or the error of [Check]. The text is for reading, and may
// change between versions.
func CUDA(f any) (string, error) {
	operator, _, err := translate.Translate(f, nil)
	if err != nil {
		return "", err
	}
	return translate.Source(operator.Decl), nil
}
