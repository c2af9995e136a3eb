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
)

type parsedPackage struct {
	directory *Directory
	path      string
	files     []*parsedFile
}

type parsedFile struct {
	*ast.File
	name      string
	misplaced token.Pos // Of a line directive that makes the run-time positions in this file unreliable.
}

// load parses the directory, once.
func (d *Directory) load() error {
	if d.packages == nil && d.err == nil {
		d.err = d.parse()
	}
	return d.err
}

func (d *Directory) parse() error {
	if d.Call.IsValid() {
		if err := d.checkRegistration(); err != nil {
			return err
		}
	}
	names := d.Compiled
	if names == nil {
		var err error
		if names, err = d.selectFiles(); err != nil {
			return err
		}
	}
	internal := &parsedPackage{directory: d, path: d.Path}
	external := &parsedPackage{directory: d, path: d.Path + "_test"}
	for _, name := range names {
		file, err := d.parseFile(name)
		switch {
		case err != nil:
			return err
		case d.Compiled == nil && d.leavesOut(file):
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
	internal.stateEvidentTypes()
	external.stateEvidentTypes()
	d.packages = []*parsedPackage{internal, external}
	markLineDirectives(slices.Concat(internal.files, external.files))
	return nil
}

func isExternalTest(file *parsedFile) bool {
	return strings.HasSuffix(file.name, "_test.go") && strings.HasSuffix(file.Name.Name, "_test")
}

func (d *Directory) parseFile(name string) (*parsedFile, error) {
	full := d.Dir + "/" + name
	text, err := fs.ReadFile(d.Files, name)
	if err == nil {
		var file *ast.File
		if file, err = parser.ParseFile(fileSet, full, text, parser.ParseComments|parser.SkipObjectResolution); err == nil {
			return &parsedFile{File: file, name: name}, nil
		}
	}
	return nil, &Refusal{token.Position{Filename: full, Line: 1}, "the file cannot be read: " + err.Error(), "fix or remove it"}
}

// checkRegistration makes sure that the files are the whole package: a declaration in a file left out could change
// the meaning of the others.
func (d *Directory) checkRegistration() error {
	refusal := &Refusal{d.Call, "ops.Register was not given the whole package",
		"pass it a variable that the same file declares with //go:embed *.go"}
	file, err := d.parseFile(path.Base(d.Call.Filename))
	if err != nil {
		return refusal
	}
	if isExternalTest(file) {
		d.Path = strings.TrimSuffix(d.Path, "_test")
	}
	whole := wholePackageVariables(file.File)
	for node := range ast.Preorder(file.File) {
		if call, ok := node.(*ast.CallExpr); ok && len(call.Args) > 0 && spans(call, d.Call.Line) {
			if name, ok := call.Args[0].(*ast.Ident); ok && whole[name.Name] {
				return nil
			}
		}
	}
	return refusal
}

// wholePackageVariables returns the names that file declares with //go:embed *.go.
func wholePackageVariables(file *ast.File) map[string]bool {
	names := map[string]bool{}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			words := strings.Fields(comment.Text)
			if words[0] != "//go:embed" || !slices.ContainsFunc(words, func(w string) bool { return strings.Trim(w, "\"`") == "*.go" }) {
				continue
			}
			for node := range ast.Preorder(file) {
				if spec, ok := node.(*ast.ValueSpec); ok && spec.Pos() > comment.Pos() {
					names[spec.Names[0].Name] = true
					break
				}
			}
		}
	}
	return names
}

var lineDirective = regexp.MustCompile(`^(?://|/\*)line (.*?)(?::\d+)?:\d+\s*(?:\*/)?$`)

// markLineDirectives marks each file that has a line directive, or that one names.
func markLineDirectives(files []*parsedFile) {
	for _, file := range files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if !strings.HasPrefix(comment.Text[2:], "line ") {
					continue
				}
				match := lineDirective.FindStringSubmatch(comment.Text)
				for _, other := range files {
					if match != nil && (other == file || other.name == path.Base(match[1])) {
						other.misplaced = comment.Pos()
					}
				}
			}
		}
	}
}

func spans(node ast.Node, line int) bool {
	return Position(node.Pos()).Line <= line && line <= Position(node.End()).Line
}
