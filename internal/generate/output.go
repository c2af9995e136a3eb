package generate

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/bundle"
)

// output is one set of three generated files.
type output struct {
	*graph
	*needs
	stem      string
	registers bool // Whether its Go file is to register the root's source.

	manifest bundle.Manifest
	file     goFile
}

// addFiles adds the files to files, by name.
func (o *output) addFiles(files map[string][]byte, log io.Writer) (err error) {
	o.manifest = bundle.Manifest{Format: bundle.Format, Go: o.release}
	o.file = goFile{Package: o.root.Name, Archive: o.stem + archiveSuffix, Registers: o.registers}
	if o.stem == bundle.TestStem {
		o.file.Package += "_test" // An external test can import any package without a cycle.
	}
	for _, importPath := range slices.Sorted(maps.Keys(o.needs.packages)) {
		o.addPackage(o.graph.packages[importPath], log)
	}
	for _, key := range slices.Sorted(maps.Keys(o.variables)) {
		o.addVariable(o.variables[key])
	}

	if files[o.stem+goSuffix], err = o.file.text(); err != nil {
		return err
	}
	if files[o.stem+archiveSuffix], err = o.archive(); err != nil {
		return err
	}
	files[o.stem+licencesSuffix], err = o.licences()
	return err
}

func (o *output) addPackage(p *goPackage, log io.Writer) {
	entry := bundle.Package{Path: p.ImportPath}
	if !p.Standard {
		entry.Module, entry.Embedded = p.Module.Path, o.embeddable(p)
		m := o.module(p.Module)
		if entry.Embedded != "" {
			o.file.Embedded = append(o.file.Embedded, entry.Embedded+"/*.go")
		} else if m.Landmark == "" {
			o.addLandmark(m, p)
		}
		if !m.PureGo && o.needs.packages[p.ImportPath].DiffersFromBuild() {
			fmt.Fprintf(log, "note: %s has assembly or other files for this platform, where a GPU would use plain Go that may give "+
				"other results. To accept that, add the line //warpvec:purego %s\n", p.ImportPath, m.Path)
		}
		if m.Sum == "" && entry.Embedded == "" && !m.Trusted {
			fmt.Fprintf(log, "note: %s has no checksum, so the program will look for its files in %s. To do without them, "+
				"call ops.Register in it, or add the line //warpvec:trust %s\n", p.ImportPath, p.Dir, m.Path)
		}
	}
	o.manifest.Packages = append(o.manifest.Packages, entry)
}

// module returns the manifest's entry for m, which it adds if need be.
func (o *output) module(m *goModule) *bundle.Module {
	i := slices.IndexFunc(o.manifest.Modules, func(known bundle.Module) bool { return known.Path == m.Path })
	if i < 0 {
		i = len(o.manifest.Modules)
		o.manifest.Modules = append(o.manifest.Modules, bundle.Module{
			Path: m.Path, Source: bundle.SourceOf(m.effective().Path, m.effective().Version), Sum: m.effective().Sum,
			PureGo: slices.Contains(o.pureGo, m.Path), Trusted: slices.Contains(o.trusted, m.Path),
		})
	}
	return &o.manifest.Modules[i]
}

// embeddable returns p's directory relative to the root's, if go:embed can be relied on to reach it, and otherwise "".
// Embedded files are those that are compiled, so they cannot go out of date. A library is published without its vendor
// directory.
func (o *output) embeddable(p *goPackage) string {
	relative, err := filepath.Rel(o.root.Dir, p.Dir)
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	relative = filepath.ToSlash(relative)
	isVendored := strings.HasPrefix(relative, "vendor/") && p.Module.effective().Version != ""
	if p.Module.Path == o.root.Module.Path || isVendored && o.root.Name == "main" {
		return relative
	}
	return ""
}

// canImport reports whether the root may import a package.
func (o *output) canImport(importPath string) bool {
	i := strings.LastIndex("/"+importPath+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(o.root.ImportPath+"/", importPath[:i])
}

// addLandmark makes p the landmark of its module, if it has a function that will do.
func (o *output) addLandmark(m *bundle.Module, p *goPackage) {
	if receiver, name := o.needs.packages[p.ImportPath].ExportedFunction(); name != "" && o.canImport(p.ImportPath) {
		m.Landmark = p.ImportPath
		o.file.addFunction(m.Landmark+"/", p.ImportPath, receiver, name)
	}
}

// addVariable supplies the address of v, if there is a way to.
func (o *output) addVariable(v variable) {
	importPath := v.unit.Path()
	p := cmp.Or(o.graph.packages[importPath], o.root)
	symbol := importPath + "." + v.Name()
	if p == o.root {
		symbol = strings.TrimPrefix(symbol, p.ImportPath)
	}
	// To name a variable that only some builds have would break the others.
	canName := p.Standard || v.unit.IsInEveryBuild(v.Pos())
	isHere := p == o.root && strings.HasSuffix(importPath, "_test") == (o.stem == bundle.TestStem)
	switch {
	case canName && isHere:
		o.file.addVariable(symbol, "", v.Name())
	case canName && p != o.root && v.Exported() && o.canImport(importPath):
		o.file.addVariable(symbol, importPath, v.Name())
	case p.Standard || isHere && p.Name == "main": // The linker allows neither, the second since its tests have another path.
		return
	default:
		o.file.addLinked(symbol, importPath, v.Name())
	}
	o.manifest.Variables = append(o.manifest.Variables, symbol)
}
