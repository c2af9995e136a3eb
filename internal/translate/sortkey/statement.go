package sortkey

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/formula"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// variables holds the values of those in scope. It is nil where the code cannot be reached.
type variables map[*types.Var]value

// frame is one call of a function.
type frame struct {
	*reader
	fn    *source.Function
	vars  variables
	fixed map[*types.Var]bool // Those that a pointer or a func has a copy of, and that therefore may not be assigned.

	// reached holds wherever the current statement runs, and perhaps elsewhere.
	reached formula.Term
}

// jump is a return, a break or a continue, which is taken if its condition holds and no earlier jump is.
type jump struct {
	kind      token.Token
	condition formula.Term
	vars      variables
	results   []value
}

// invoke returns the results of a call of fn, which has captured some variables.
func (r *reader) invoke(fn *source.Function, captured variables, reached formula.Term, args []value) []value {
	if results, ok := r.intrinsic(fn, reached, args); ok {
		return results
	}
	require(fn.Body != nil && !fn.Signature.Variadic() && len(args) == len(fn.Params()) && r.depth < maxDepth)
	r.depth++
	defer func() { r.depth-- }()

	f := &frame{reader: r, fn: fn, vars: variables{}, fixed: map[*types.Var]bool{}, reached: reached}
	for v, captured := range captured {
		f.vars[v], f.fixed[v] = captured, true
	}
	for i, param := range fn.Params() {
		f.vars[param] = args[i]
	}
	for result := range fn.Signature.Results().Variables() {
		if result.Name() != "" {
			f.vars[result] = r.zero(fn.Shape(result.Type()))
		}
	}

	jumps := f.block(fn.Body.List)
	require(len(jumps) > 0)
	results := slices.Clone(jumps[len(jumps)-1].results)
	for _, j := range slices.Backward(jumps[:len(jumps)-1]) {
		for i := range results {
			results[i] = r.choose(j.condition, j.results[i], results[i])
		}
	}
	return results
}

// block runs statements, and returns the jumps that leave them.
func (f *frame) block(list []ast.Stmt) (jumps []jump) {
	defer func(reached formula.Term) { f.reached = reached }(f.reached)
	for _, s := range list {
		if f.vars == nil {
			break
		}
		taken := f.statement(s)
		for _, j := range taken {
			f.narrow(formula.Not(j.condition))
		}
		jumps = append(jumps, taken...)
	}
	return jumps
}

// narrow notes that what follows runs only if a condition holds. Only a condition on one element can excuse a check of it.
func (f *frame) narrow(condition formula.Term) {
	if both := formula.Binary(formula.And, f.reached, condition); !isMixed(both) {
		f.reached = both
	}
}

func (f *frame) statement(s ast.Stmt) []jump {
	f.step()
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		return f.block(s.List)
	case *ast.AssignStmt:
		f.assignment(s)
	case *ast.IncDecStmt:
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		x := f.expr(s.X)
		one := value{typ: x.typ, term: formula.As(formula.Convert, scalarType(x.typ), integer(1))}
		f.assign(s.X, f.binary(op, x, one, f.reached))
	case *ast.DeclStmt:
		f.declaration(s.Decl.(*ast.GenDecl))
	case *ast.IfStmt:
		f.statement(s.Init)
		return f.branch(f.expr(s.Cond).number(), func() []jump { return f.statement(s.Body) }, func() []jump { return f.statement(s.Else) })
	case *ast.SwitchStmt:
		return f.switchStatement(s)
	case *ast.ForStmt:
		f.statement(s.Init)
		require(s.Cond != nil)
		return f.loop(func(int) formula.Term { return f.expr(s.Cond).number() }, s.Body, s.Post)
	case *ast.RangeStmt:
		return f.rangeStatement(s)
	case *ast.BranchStmt:
		require(s.Label == nil && (s.Tok == token.BREAK || s.Tok == token.CONTINUE))
		return f.jump(s.Tok, nil)
	case *ast.ReturnStmt:
		results := f.exprs(s.Results)
		for i := len(results); i < f.fn.Signature.Results().Len(); i++ {
			results = append(results, f.vars[f.fn.Signature.Results().At(i)])
		}
		return f.jump(token.RETURN, results)
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		require(ok && f.fn.Builtin(call) == "panic")
		f.expect(formula.False, f.reached)
		f.vars = nil
	default:
		require(false)
	}
	return nil
}

func (f *frame) jump(kind token.Token, results []value) []jump {
	taken := jump{kind, formula.True, f.vars, results}
	f.vars = nil
	return []jump{taken}
}

// branch runs both arms of an if, each on its own copy of the variables, and then merges those.
func (f *frame) branch(condition formula.Term, then, otherwise func() []jump) (jumps []jump) {
	condition = f.settle(condition)
	before, reached := f.vars, f.reached
	arm := func(taken formula.Term, run func() []jump) variables {
		if taken == formula.False {
			return nil
		}
		f.vars, f.reached = maps.Clone(before), reached
		f.narrow(taken)
		for _, j := range run() {
			j.condition = formula.Binary(formula.And, taken, j.condition)
			jumps = append(jumps, j)
		}
		return f.vars
	}
	afterThen := arm(condition, then)
	afterOtherwise := arm(formula.Not(condition), otherwise)
	f.vars, f.reached = f.merge(condition, afterThen, afterOtherwise), reached
	return jumps
}

// merge returns the variables of x where a condition holds, and elsewhere those of y.
func (f *frame) merge(condition formula.Term, x, y variables) variables {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	merged := variables{}
	for v, inX := range x {
		switch inY, inBoth := y[v]; {
		case !inBoth: // Its scope has ended.
		case inX.isSameAs(inY):
			merged[v] = inX
		default:
			merged[v] = f.choose(condition, inX, inY)
		}
	}
	return merged
}

// land ends the jumps of one kind at the current statement, and returns the others.
func (f *frame) land(kind token.Token, jumps []jump) (others []jump) {
	landed := formula.False
	for _, j := range jumps {
		if j.kind == kind {
			landed = formula.Binary(formula.Or, landed, j.condition)
			continue
		}
		j.condition = formula.Binary(formula.And, formula.Not(landed), j.condition)
		others = append(others, j)
	}
	for _, j := range slices.Backward(jumps) {
		if j.kind == kind {
			f.vars = f.merge(j.condition, j.vars, f.vars)
		}
	}
	return others
}

func (f *frame) switchStatement(s *ast.SwitchStmt) []jump {
	f.statement(s.Init)
	tag := boolean(formula.True)
	if s.Tag != nil {
		tag = f.expr(s.Tag)
	}
	var otherwise []ast.Stmt
	var from func(clauses []ast.Stmt) []jump
	from = func(clauses []ast.Stmt) []jump {
		if len(clauses) == 0 {
			return f.block(otherwise)
		}
		clause := clauses[0].(*ast.CaseClause)
		if clause.List == nil {
			otherwise = clause.Body
		}
		matches := formula.False
		for _, e := range clause.List {
			matches = formula.Binary(formula.Or, matches, f.equal(tag, f.expr(e)))
		}
		return f.branch(matches, func() []jump { return f.block(clause.Body) }, func() []jump { return from(clauses[1:]) })
	}
	return f.land(token.BREAK, from(s.Body.List))
}

// loop unrolls a loop, whose length may not depend on the elements. begin starts an iteration, unless it returns false.
func (f *frame) loop(begin func(iteration int) formula.Term, body *ast.BlockStmt, post ast.Stmt) (jumps []jump) {
	for iteration := 0; f.vars != nil; iteration++ {
		goesOn := f.settle(begin(iteration))
		if goesOn == formula.False {
			break
		}
		require(goesOn == formula.True)
		jumps = append(jumps, f.land(token.CONTINUE, f.statement(body))...)
		if f.vars != nil {
			f.statement(post)
		}
	}
	return f.land(token.BREAK, jumps)
}

func (f *frame) rangeStatement(s *ast.RangeStmt) []jump {
	require(s.Tok != token.ASSIGN)
	over := f.expr(s.X)
	length := over
	if over.typ.Kind == shape.Array {
		length = value{typ: shape.GoInt, term: integer(over.typ.Len)}
	}
	return f.loop(func(iteration int) formula.Term {
		i := value{typ: length.typ, term: formula.Integer(scalarType(length.typ), uint64(iteration))}
		goesOn := f.settle(formula.Binary(formula.Less, i.term, length.term))
		if goesOn == formula.True && s.Key != nil {
			f.assign(s.Key, i)
		}
		if goesOn == formula.True && s.Value != nil {
			f.assign(s.Value, f.part(over, iteration))
		}
		return goesOn
	}, s.Body, nil)
}

func (f *frame) declaration(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return
	}
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		values := f.exprs(spec.Values)
		for i, name := range spec.Names {
			if values == nil {
				f.assign(name, f.zero(f.typeOf(name)))
			} else {
				f.assign(name, values[i])
			}
		}
	}
}

func (f *frame) assignment(s *ast.AssignStmt) {
	values := f.exprs(s.Rhs)
	require(len(values) == len(s.Lhs))
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		values[0] = f.binary(s.Tok-token.ADD_ASSIGN+token.ADD, f.expr(s.Lhs[0]), values[0], f.reached)
	}
	for i, target := range s.Lhs {
		_, isName := target.(*ast.Ident)
		require(isName || i == 0) // Go would compute a later target's indices before it assigns to the first.
		f.assign(target, values[i])
	}
}

// assign gives a value to a local variable, or to a part of one.
func (f *frame) assign(target ast.Expr, v value) {
	replace := func(compound ast.Expr, isTarget func(i int) formula.Term) {
		old := f.expr(compound)
		f.assign(compound, f.compound(old.typ, func(i int) value { return f.choose(isTarget(i), v, f.part(old, i)) }))
	}
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		if declared, ok := f.fn.Defs[e].(*types.Var); ok {
			require(f.fn.Shape(declared.Type()).Kind != shape.Interface)
			f.vars[declared] = v
		} else if e.Name != "_" {
			assigned, _ := f.fn.Uses[e].(*types.Var)
			old, isLocal := f.vars[assigned]
			require(isLocal && !f.fixed[assigned] && (isScalar(old.typ) || isCompound(old.typ)))
			f.vars[assigned] = v
		}
	case *ast.SelectorExpr:
		selection := f.fn.Selections[e]
		require(selection != nil && len(selection.Index()) == 1)
		replace(e.X, func(i int) formula.Term {
			return formula.Binary(formula.Equal, integer(i), integer(selection.Index()[0]))
		})
	case *ast.IndexExpr:
		index, _ := f.checkedIndex(f.expr(e.Index), integer(partCount(f.typeOf(e.X))), f.reached)
		replace(e.X, func(i int) formula.Term { return formula.Binary(formula.Equal, integer(i), index) })
	default:
		require(false)
	}
}
