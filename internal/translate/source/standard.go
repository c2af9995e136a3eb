package source

import (
	"bytes"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/signatures"
)

// standardDirectories returns the packages that are known without registering or generating anything.
var standardDirectories = sync.OnceValue(func() []*Directory {
	var directories []*Directory
	// These have only overlays. The internal ones are there so that the result types of algorithms can be inferred.
	for _, importPath := range []string{"golang.org/x/exp/constraints", module.Path + "/internal/queue", module.Path + "/internal/ranges"} {
		directories = append(directories, &Directory{Path: importPath, Dir: importPath, Compiled: []string{}, From: FromSignatures})
	}
	archive := signatures.Open()
	for _, file := range archive.File {
		directories = append(directories, &Directory{
			Path: strings.TrimSuffix(file.Name, ".go"), Dir: "std", Files: archive, Compiled: []string{file.Name}, From: FromSignatures,
		})
	}
	return directories
})

// commonStructs returns the standard types that users' structs often have as fields. The signatures lack their layouts,
// without which no other field of such a struct could be found.
var commonStructs = sync.OnceValue(func() (described []*shape.Type) {
	for field := range reflect.TypeFor[struct {
		_ sync.Mutex
		_ sync.RWMutex
		_ sync.Once
		_ sync.WaitGroup
		_ atomic.Bool
		_ atomic.Int32
		_ atomic.Int64
		_ atomic.Uint32
		_ atomic.Uint64
		_ time.Time
		_ bytes.Buffer
		_ strings.Builder
	}]().Fields() {
		described = append(described, shape.Of(field.Type))
	}
	return described
})

var (
	hostPackages = regexp.MustCompile(`^(net|(context|database|flag|fmt|internal|iter|log|net/http|os|plugin|reflect|runtime|sync|syscall|` +
		`testing|unique|unsafe|vendor|weak|crypto/rand)(/.*)?)$`)
	plainInternals = regexp.MustCompile(`^internal/(bytealg|byteorder|chacha8rand|goarch|strconv|stringslite)$`)
)

// NeedsHost reports whether a standard package is of no use on a GPU, so that its source is never generated.
func NeedsHost(importPath string) bool {
	return hostPackages.MatchString(importPath) && !plainInternals.MatchString(importPath)
}

// IsStandard reports whether an import path is that of a standard package that users can import.
func IsStandard(importPath string) bool {
	return importPath == "syscall" || slices.ContainsFunc(standardDirectories(), func(d *Directory) bool {
		return d.Path == importPath && d.Files != nil
	})
}
