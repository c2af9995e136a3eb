package source

import (
	"go/ast"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
)

var registry struct {
	sync.Mutex
	directories []*Directory
	bundles     []Bundle
	library     *Library
}

// RegisterCaller registers the source of the package skip frames above the caller.
func RegisterCaller(files fs.FS, skip int) {
	frame := caller(skip + 1)
	packagePath, function := splitSymbol(frame.Function)
	d := &Directory{
		Path: packagePath, Dir: path.Dir(frame.File), Files: files,
		Call: token.Position{Filename: frame.File, Line: frame.Line},
	}
	if strings.Contains(function, ".") && !strings.HasPrefix(function, "init.") {
		// A literal that was inlined into another package may be named after that one, so packagePath cannot be
		// trusted.
		d.err = refuseAt(d.Call, "call it directly from func init", "ops.Register is called from %s", function)
	}
	registry.Lock()
	defer registry.Unlock()
	registry.directories = append(registry.directories, d)
	registry.library = nil
}

// RegisterBundle registers the generated files of the package skip frames above the caller.
func RegisterBundle(files fs.FS, archive string, symbols map[string]any, skip int) {
	packagePath, _ := splitSymbol(caller(skip + 1).Function)
	b := Bundle{packagePath, files, archive, map[string]any{}}
	maps.Copy(b.Symbols, symbols)
	registry.Lock()
	defer registry.Unlock()
	registry.bundles = append(registry.bundles, b)
	registry.library = nil
}

// caller returns the frame that is skip frames above its caller.
func caller(skip int) runtime.Frame {
	var pc [1]uintptr
	runtime.Callers(skip+2, pc[:])
	frame, _ := runtime.CallersFrames(pc[:]).Next()
	return frame
}

// Registered returns the library of all registered packages. After each registration it returns a new one.
func Registered() *Library {
	registry.Lock()
	defer registry.Unlock()
	if registry.library == nil {
		registry.library = NewLibrary(registry.directories, registry.bundles...)
	}
	return registry.library
}

// checkRegistration makes sure that ops.Register was given the whole package, because a declaration in a file that was
// left out could change the meaning of the others. If the call is in an external test, it also corrects d.Path.
func (d *Directory) checkRegistration() error {
	refusal := refuseAt(d.Call, "pass it a variable that the same file declares with //go:embed *.go",
		"ops.Register was not given the whole package")
	file, err := d.parseFile(path.Base(d.Call.Filename))
	if err != nil {
		return refusal
	}
	if isExternalTest(file) {
		d.Path = strings.TrimSuffix(d.Path, "_test")
	}
	whole := wholePackageVariables(file.File)
	for node := range ast.Preorder(file.File) {
		if call, ok := node.(*ast.CallExpr); ok && len(call.Args) > 0 && coversLine(call, d.Call.Line) {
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
			if words[0] != "//go:embed" || !slices.ContainsFunc(words, func(word string) bool { return strings.Trim(word, "\"`") == "*.go" }) {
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
