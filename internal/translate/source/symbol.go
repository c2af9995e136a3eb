package source

import (
	"go/token"
	"net/url"
	"reflect"
	"runtime"
	"strings"
)

// Symbol is what the running program knows about a function's code.
type Symbol struct {
	Package, Name string         // Name is as in F, T.M, (*T).M-fm or F.func1, without type arguments.
	Position      token.Position // Somewhere in the function.
	AtStart       bool           // Whether Position is the line of the func keyword.
}

// SymbolAt describes the function that starts at code. It returns the zero Symbol if Go did not compile one there.
func SymbolAt(code uintptr) Symbol {
	// The first instructions may belong to an inlined callee.
	for pc := code; ; pc++ {
		frame, _ := runtime.CallersFrames([]uintptr{pc + 1}).Next()
		if frame.Entry != code {
			return Symbol{}
		}
		if frame.Func == nil {
			continue
		}
		s := Symbol{Position: token.Position{Filename: frame.File, Line: frame.Line}}
		s.Package, s.Name = splitSymbol(frame.Function)
		// The runtime keeps the first line for profiles. Without it, more literals are ambiguous.
		if start := reflect.ValueOf(frame).FieldByName("startLine"); start.CanInt() && start.Int() > 0 {
			s.Position.Line, s.AtStart = int(start.Int()), true
		}
		return s
	}
}

func splitSymbol(symbol string) (importPath, name string) {
	symbol = strings.ReplaceAll(symbol, "[...]", "")
	slash := strings.LastIndexByte(symbol, '/') + 1
	last, name, _ := strings.Cut(symbol[slash:], ".")
	importPath = symbol[:slash] + last
	if unescaped, err := url.PathUnescape(importPath); err == nil { // The linker escapes dots and more.
		importPath = unescaped
	}
	return importPath, name
}
