package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/bundle"
)

type parsedPackage struct {
	directory *Directory
	path      string
	files     []*parsedFile
}

type parsedFile struct {
	*ast.File
	name          string
	lineDirective token.Pos // The position of a //line directive that falsifies this file's run-time positions.
	overlay       bool      // Whether it is an overlay.
}

// load parses the directory, once.
func (d *Directory) load() error {
	if d.packages == nil && d.err == nil {
		d.err = d.parse()
	}
	return d.err
}

// parse reads the files of the build, and divides them into the package and its external tests.
func (d *Directory) parse() error {
	if d.Call.IsValid() {
		if err := d.checkRegistration(); err != nil {
			return err
		}
	}
	if d.From == FromGenerate {
		if err := d.selectPortable(); err != nil {
			return err
		}
	}
	names := d.Compiled
	if names == nil {
		var err error
		names, err = d.selectFiles()
		if err != nil {
			return err
		}
	}
	internal := &parsedPackage{directory: d, path: d.Path}
	external := &parsedPackage{directory: d, path: d.Path + "_test"}
	for _, name := range names {
		if bundle.IsGenerated(name) { // It takes the addresses of variables, which would make them seem to change.
			continue
		}
		file, err := d.parseFile(name)
		switch {
		case err != nil:
			return err
		case d.Compiled == nil && d.excludes(file):
		case isExternalTest(file):
			external.files = append(external.files, file)
		default:
			internal.files = append(internal.files, file)
		}
	}
	if d.Compiled == nil && builtFromFileList(d.Path) {
		if err := internal.checkAnySubsetAgrees(); err != nil {
			return err
		}
	}
	if err := internal.applyOverlays(); err != nil {
		return err
	}
	if d.From == FromRegistration {
		internal.annotateTypes()
		external.annotateTypes()
	}
	d.packages = []*parsedPackage{internal, external}
	noteLineDirectives(slices.Concat(internal.files, external.files))
	return nil
}

func isExternalTest(file *parsedFile) bool {
	return strings.HasSuffix(file.name, "_test.go") && strings.HasSuffix(file.Name.Name, "_test")
}

func (d *Directory) parseFile(name string) (*parsedFile, error) {
	full := d.Dir + "/" + name
	unreadable := func(err error) error {
		return refuseAt(token.Position{Filename: full, Line: 1}, "fix or remove it", "the file cannot be read: %v", err)
	}
	text, err := fs.ReadFile(d.Files, name)
	if err != nil {
		return nil, unreadable(err)
	}
	file, err := parser.ParseFile(fileSet, full, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, unreadable(err)
	}
	return &parsedFile{File: file, name: name}, nil
}

var lineDirectiveSyntax = regexp.MustCompile(`^(?://|/\*)line (.*?)(?::\d+)?:\d+\s*(?:\*/)?$`)

// noteLineDirectives sets lineDirective in each file that has a //line directive, and in each file that one names.
func noteLineDirectives(files []*parsedFile) {
	for _, file := range files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if !strings.HasPrefix(comment.Text[2:], "line ") {
					continue
				}
				match := lineDirectiveSyntax.FindStringSubmatch(comment.Text)
				for _, other := range files {
					if match != nil && (other == file || other.name == path.Base(match[1])) {
						other.lineDirective = comment.Pos()
					}
				}
			}
		}
	}
}
