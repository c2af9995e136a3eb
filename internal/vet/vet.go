// Package vet is the analyzer behind "warpvec vet". It finds the operators that a package passes to warpvec, and gives
// each to the translator as the running program would.
package vet

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/warpvec/warpvec/internal/generate"
	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/internal/translate/bundle"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Analyzer reports operators that cannot run on a GPU.
var Analyzer = &analysis.Analyzer{
	Name:      "warpvec",
	Doc:       "report operators that cannot run on a GPU, packages that do not register their source, and outdated generated files",
	Run:       run,
	FactTypes: []analysis.Fact{(*sourceFiles)(nil)},
}

type checker struct {
	*analysis.Pass
	library  *source.Library
	followed map[ast.Expr]bool // The expressions that have been checked as operators.
	reported map[string]bool   // The diagnostics so far, by line and message.
}

func run(pass *analysis.Pass) (any, error) {
	c := checker{Pass: pass, library: library(pass), followed: map[ast.Expr]bool{}, reported: map[string]bool{}}
	for _, file := range pass.Files {
		c.checkGenerated(file)
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				c.call(call)
			}
		}
	}
	return nil, nil
}

// checkGenerated reports generated files that are out of date, if file is one of them and is the user's to update.
func (c *checker) checkGenerated(file *ast.File) {
	dir, name := filepath.Split(c.Fset.File(file.Pos()).Name())
	if !bundle.IsGenerated(name) || c.Module == nil || c.Module.Version != "" {
		return
	}
	if err := generate.Check(dir, []string{"."}); errors.Is(err, generate.ErrStale) {
		c.Reportf(file.Package, "%v", err)
	}
}

// call checks the operators among the arguments of a call of warpvec.
func (c *checker) call(call *ast.CallExpr) {
	callee := typeutil.StaticCallee(c.TypesInfo, call)
	if callee == nil || callee.Pkg() == nil || callee.Pkg() == c.Pkg {
		return
	}
	pkg := callee.Pkg().Path()
	binds := pkg == module.Path+"/ops" && strings.HasPrefix(callee.Name(), "Bind")
	if !binds && !slices.Contains([]string{module.Path + "/algo", module.Path + "/iter", module.Path + "/strvec"}, pkg) {
		return
	}
	for i, arg := range call.Args {
		switch {
		case binds && i == 1:
			c.operator(arg, boundByCall)
		case binds:
			c.operator(arg, calledByOperator)
		default:
			c.operator(arg, calledByKernel)
		}
	}
}

// role is how a func is used, which determines what its parameters may be.
type role int

const (
	calledByKernel   role = iota // It is passed to an algorithm or a range, and takes only elements.
	boundByCall                  // It is the function of an ops.Bind, and takes the bound value first.
	calledByOperator             // Another operator captures it or has it bound, and may pass it anything.
)

// operator checks each function that e may be, as far as the package's source shows.
func (c *checker) operator(e ast.Expr, use role) {
	t := c.TypesInfo.TypeOf(e)
	if t == nil || c.followed[e] {
		return
	}
	if _, isFunc := t.Underlying().(*types.Signature); !isFunc {
		return
	}
	c.followed[e] = true
	for _, origin := range c.definitions(e) {
		c.operator(origin, use)
	}
	if literal, ok := ast.Unparen(e).(*ast.FuncLit); ok {
		for _, name := range c.captured(literal) {
			c.operator(name, calledByOperator)
		}
	}
	if symbol, ok := c.symbol(e); ok {
		c.check(e, symbol, source.Describe(t), use)
	}
}

// check translates the function with this symbol from its source, and reports any refusal.
func (c *checker) check(e ast.Expr, symbol source.Symbol, signature *shape.Type, use role) {
	holds := func(t *shape.Type) bool { return t.Holds != 0 }
	if use == calledByOperator && (slices.ContainsFunc(signature.Parts(), holds) || len(signature.Results) > 1) {
		return // What it may do depends on what its caller passes.
	}
	bound := 0
	for i, param := range signature.Params {
		// Further calls of Bind may bind further parameters.
		if use == boundByCall && (i == 0 || !param.IsPlainButForStrings()) {
			bound = i + 1
		}
	}
	var refusal *source.Refusal
	if !errors.As(translate.Vet(c.library, symbol, signature, bound), &refusal) {
		return
	}
	if mentionsTypeParameter(signature) && !strings.Contains(refusal.Advice, "ops.Register") {
		return // Only the running program knows the types.
	}
	c.report(e, refusal)
}

func mentionsTypeParameter(t *shape.Type) bool {
	return t.Holds&shape.Unknown != 0 && !t.IsPending() && t.Kind == shape.Other ||
		slices.ContainsFunc(t.Parts(), mentionsTypeParameter)
}

// report reports a refusal at its own line if that is in this package, and otherwise at the operator.
func (c *checker) report(operator ast.Expr, refusal *source.Refusal) {
	pos, message := operator.Pos(), refusal.Error()
	for _, file := range c.Files {
		lines := c.Fset.File(file.Pos())
		if at := refusal.Position; filepath.ToSlash(lines.Name()) == at.Filename && at.Line <= lines.LineCount() {
			pos = lines.LineStart(at.Line) + token.Pos(max(at.Column-1, 0))
			message = (&source.Refusal{Construct: refusal.Construct, Advice: refusal.Advice, Calls: refusal.Calls}).Error()
		}
	}
	if key := fmt.Sprint(c.Fset.Position(pos).Filename, c.Fset.Position(pos).Line, message); !c.reported[key] {
		c.reported[key] = true
		c.Reportf(pos, "%s", message)
	}
}
