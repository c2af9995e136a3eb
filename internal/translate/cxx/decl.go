// Package cxx assembles C++ source from declarations. Each is named after a hash of its text, so equal text is declared
// once, and has the same name in every process. Kernel caches rely on that.
//
// The prelude is the handwritten headers in the folder of that name. They give Go's types and operations in C++, inside
// namespace go.
package cxx

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Decl is a C++ type or function and all that it depends on. Equal declarations are the same pointer.
type Decl struct {
	Name   string // Its qualified name, which is valid anywhere.
	Short  string // Its name inside namespace go.
	Stem   string // The readable part of the name, without the hash.
	Number int    // A short identifier that is unique within this process: see [Numbered].

	text   string
	header bool // Whether the text is a file of the prelude, which opens the namespace itself.
	deps   []*Decl
}

// Self stands for a declaration's own name in the text given to Define. No identifier contains it.
const Self = "@"

//go:embed prelude/*.cuh
var prelude embed.FS

var (
	interned   sync.Map // Maps both the Name and the Number of each Decl to it.
	lastNumber atomic.Int64
)

func intern(d *Decl) *Decl {
	d.Number = int(lastNumber.Add(1))
	interned.Store(d.Number, d) // Before the name, since another goroutine may find it by that and use its number.
	first, known := interned.LoadOrStore(d.Name, d)
	if known {
		interned.Delete(d.Number)
	}
	return first.(*Decl)
}

// Numbered returns the Decl whose Number field is number.
func Numbered(number int) *Decl {
	d, _ := interned.Load(number)
	return d.(*Decl)
}

// Header returns the prelude's file of that name.
func Header(name string) *Decl {
	name = "prelude/" + name + ".cuh"
	if known, ok := interned.Load(name); ok {
		return known.(*Decl)
	}
	text, err := prelude.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return intern(&Decl{Name: name, text: string(text), header: true})
}

// Builtin returns bool, void, or a type that the prelude's core.cuh declares.
func Builtin(name string) *Decl {
	if name == "bool" || name == "void" {
		return intern(&Decl{Name: name, Short: name, Stem: name})
	}
	return intern(&Decl{Name: "go::" + name, Short: name, Stem: name})
}

// Apply returns an instance of a template of the prelude's core.cuh, for an element type and any constants.
func Apply(template string, element *Decl, constants ...string) *Decl {
	spell := func(element string) string {
		return template + "<" + strings.Join(append([]string{element}, constants...), ", ") + ">"
	}
	return intern(&Decl{
		Name: "go::" + spell(element.Name), Short: spell(element.Short), Stem: element.Stem, deps: []*Decl{element},
	})
}

// Define declares text in namespace go, under a name made of stem, which may be any string, and a hash.
func Define(stem, text string, deps ...*Decl) *Decl {
	hash := sha256.Sum256([]byte(text))
	stem = Identifier(stem)
	short := stem + "_" + hex.EncodeToString(hash[:7])
	text = strings.ReplaceAll(text, Self, short)
	return intern(&Decl{Name: "go::" + short, Short: short, Stem: stem, text: text, deps: deps})
}

// Source returns a self-contained text with decls and their dependencies, each once and before its uses.
func Source(decls ...*Decl) string {
	var headers, definitions []string
	seen := map[*Decl]bool{}
	var visit func(*Decl)
	visit = func(d *Decl) {
		if seen[d] {
			return
		}
		seen[d] = true
		for _, dep := range d.deps {
			visit(dep)
		}
		if d.header {
			headers = append(headers, d.text)
		} else if d.text != "" {
			definitions = append(definitions, d.text)
		}
	}
	visit(Header("core"))
	for _, d := range decls {
		visit(d)
	}
	parts := slices.Concat(headers, []string{"namespace go {\n"}, definitions, []string{"}  // namespace go\n"})
	return strings.Join(parts, "\n")
}
