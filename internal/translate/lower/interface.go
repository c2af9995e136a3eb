package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// typeTag returns the tag of the interfaces that hold a value of type t.
func (f *function) typeTag(t *shape.Type, pos token.Pos) int {
	check(f.fn.Program.CheckIdentity(t, f.position(pos)))
	tag := f.tagOf(&f.types, t, func(known *shape.Type) bool { return known.ID == t.ID })
	if f.types.types[tag-1].Decl != t.Decl {
		f.refuseLayout(pos)
	}
	return tag
}

// toInterface converts v, which is not an interface, to the interface type t.
func (f *function) toInterface(v value, t *shape.Type, pos token.Pos) value {
	if v.typ.Callee != nil {
		v = f.dynamicFunc(v, shape.FuncOf(v.typ.Params, v.typ.Results).Named(v.typ.Name), pos)
	}
	if v.typ.Callees != "" {
		f.refuseMixedFuncs(pos)
	}
	v.typ = v.typ.Qualified(false, false)
	f.typeName(v.typ, pos)
	var word value
	switch {
	case v.typ.Size == 0:
		word = value{code: "nullptr", typ: v.typ}
	case v.typ.Kind == shape.Pointer:
		word = v
	case v.typ.FitsInterface():
		word = f.preludeCall("bytes", "to_word", v.typ, v)
	default:
		if isComparable(v.typ) {
			f.read(pos, v) // A later comparison could not tell what it reads.
		}
		word = f.addressOf(f.allocate(v, pos), pos)
	}
	return reference(fmt.Sprintf("Interface{%d, %s}", f.typeTag(v.typ, pos), word.code), t, f.targetsOf(word))
}

// fromInterface returns the value that the interface v holds, given that it has type t.
func (f *function) fromInterface(v value, t *shape.Type, pos token.Pos) value {
	word := value{code: v.operand() + ".word"}
	switch name := f.typeName(t, pos); {
	case t.Size == 0:
		return f.zero(t, pos)
	case t.Kind == shape.Pointer:
		return reference(fmt.Sprintf("static_cast<%s>(%s)", name, word.code), t, f.targetsOf(v))
	case t.FitsInterface():
		return f.preludeCall("bytes", "from_word<"+name+">", t, word)
	default:
		return value{code: fmt.Sprintf("(*static_cast<%s*>(%s))", name, word.code), typ: t, in: f.targetsOf(v)}
	}
}

// implementers returns the types that an interface of type t may hold.
func (f *function) implementers(t *shape.Type, pos token.Pos) []option {
	if t.Methods == nil {
		f.refuse(pos, "declare the interface in a registered package, and name it in the operator",
			"an interface %s whose methods are not known", t.Name.Name)
	}
	return f.havingMethods(t.Methods(), pos)
}

func (f *function) havingMethods(methods []shape.Method, pos token.Pos) []option {
	return f.types.options(func(held *shape.Type) bool { return must(f.fn.Program.Implements(held, methods, f.position(pos))) })
}

// callAbstract returns the results of calling the method m of the interface receiver.
func (f *function) callAbstract(receiver value, m *source.Method, signature *shape.Type, args []value, pos token.Pos) []value {
	f.read(pos, receiver)
	receiver = f.snapshot(receiver, pos)
	methodOf := func(t *shape.Type) *source.Method { return must(f.fn.Program.MethodOf(t, m.Name(), pos)) }
	forwards := func(o option) bool { return methodOf(o.typ).IsAbstract() } // It has the method from an embedded interface.
	options := f.implementers(receiver.typ, pos)
	if slices.ContainsFunc(options, forwards) {
		// The embedded interface may be of any type that has the method.
		others := func(other shape.Method) bool { return other.Name != m.Name().Name }
		options = f.havingMethods(slices.DeleteFunc(receiver.typ.Methods(), others), pos)
		receiver = f.allocate(receiver, pos)
		f.noteLoop(nil)
		f.block("for (;;)", func() {
			for _, o := range options {
				if forwards(o) {
					f.block(fmt.Sprintf("if (%s.tag == %d)", receiver.code, o.tag), func() {
						f.store(receiver, f.selectPath(f.fromInterface(receiver, o.typ, pos), methodOf(o.typ).Path, pos), pos)
						f.emit("continue;")
					})
				}
			}
			f.emit("break;")
		})
		f.read(pos, receiver)
		options = slices.DeleteFunc(options, forwards)
	}
	return f.dispatch(receiver.code+".tag", options, signature, pos, func(t *shape.Type) []value {
		concrete := f.funcValue(Method(signature, methodOf(t)), pos)
		return f.call(concrete, slices.Concat([]value{f.fromInterface(receiver, t, pos)}, args), pos)
	})
}

// holds returns whether the interface v holds a value of type t or, if t is an interface, one that implements it. The
// result is a constant if it never does.
func (f *function) holds(v value, t *shape.Type, pos token.Pos) value {
	f.read(pos, v)
	var options []option
	if t.Kind == shape.Interface {
		options = f.implementers(t, pos)
	} else {
		options = f.types.options(func(known *shape.Type) bool { return known.ID == t.ID })
		if len(options) > 0 || strings.Contains(t.ID, shape.UnresolvedID) {
			f.typeTag(t, pos) // This refuses a type that only seems to be the same.
		}
	}
	var tests []string
	for _, option := range options {
		tests = append(tests, fmt.Sprintf("%s.tag == %d", v.code, option.tag))
	}
	if tests == nil {
		return f.literal(constant.MakeBool(false), shape.GoBool, pos)
	}
	return value{code: strings.Join(tests, " || "), needsParens: true, typ: shape.GoBool}
}

// narrowed returns the interface v as a value of type t, given that it holds one.
func (f *function) narrowed(v value, t *shape.Type, pos token.Pos) value {
	if t.Kind == shape.Interface {
		return f.coerce(v, t, pos)
	}
	return f.fromInterface(v, t, pos)
}

// assertion returns the value of x.(T) and, if commaOK is set, whether it succeeded.
func (f *function) assertion(e *ast.TypeAssertExpr, commaOK bool) []value {
	t, pos := f.typeOf(e.Type), e.Lparen
	v := f.snapshot(f.expr(e.X), pos)
	ok := f.holds(v, t, pos)
	if !commaOK {
		f.panicIf(prefix("!", ok).code, pos, "interface conversion: the value is of another type")
		return []value{f.snapshot(f.narrowed(v, t, pos), pos)}
	}
	result := f.allocate(f.zero(t, pos), pos)
	f.block("if ("+ok.code+")", func() { f.store(result, f.narrowed(v, t, pos), pos) })
	return []value{result, ok}
}

// typeSwitch emits a chain of ifs. It leaves out the clauses that no type of the operator matches.
func (f *function) typeSwitch(s *ast.TypeSwitchStmt, label string) {
	f.breakable(&branchTarget{label: label}, func() {
		f.scoped(func() {
			f.statement(s.Init, "")
			v := f.snapshot(f.expr(switchedOn(s)), s.Pos())
			var clauses []*ast.CaseClause
			conditions := map[*ast.CaseClause]value{}
			for _, clause := range clausesOf(s.Body) {
				condition, possible := f.holdsAny(v, clause.List)
				if possible || clause.List == nil {
					clauses = append(clauses, clause)
					conditions[clause] = condition
				} else {
					f.skipped = append(f.skipped, clause)
				}
			}
			f.ifChain(clauses, func(clause *ast.CaseClause) value { return conditions[clause] }, func(i int) {
				f.declareSwitched(clauses[i], v)
				f.statements(clauses[i].Body)
			})
		})
	})
}

// switchedOn returns the x in switch x.(type).
func switchedOn(s *ast.TypeSwitchStmt) ast.Expr {
	if assignment, ok := s.Assign.(*ast.AssignStmt); ok {
		return ast.Unparen(assignment.Rhs[0]).(*ast.TypeAssertExpr).X
	}
	return ast.Unparen(s.Assign.(*ast.ExprStmt).X).(*ast.TypeAssertExpr).X
}

// holdsAny returns whether the interface v matches one of the cases of a type switch, and whether it ever can.
func (f *function) holdsAny(v value, cases []ast.Expr) (matches value, possible bool) {
	var tests []string
	for _, e := range cases {
		if f.fn.Types[e].IsNil() {
			tests = append(tests, v.code+".tag == 0")
		} else if test := f.holds(v, f.typeOf(e), e.Pos()); test.constant == nil {
			tests = append(tests, test.code)
		}
	}
	return value{code: strings.Join(tests, " || "), typ: shape.GoBool}, tests != nil
}

// declareSwitched declares the variable that a type switch on v has in one clause, if it has one.
func (f *function) declareSwitched(clause *ast.CaseClause, v value) {
	if variable, ok := f.fn.Implicits[clause].(*types.Var); ok {
		f.declare(variable, f.narrowed(v, f.fn.Shape(variable.Type()), clause.Pos()))
	}
}

// maxComparisonDepth is how many interfaces deep a comparison may look.
const maxComparisonDepth = 4

// sameInterface returns x == y for two interfaces.
func (f *function) sameInterface(x, y value, pos token.Pos) value {
	x, y = f.snapshot(x, pos), f.snapshot(y, pos)
	same := f.allocate(value{code: fmt.Sprintf("%s.tag == %s.tag && %[1]s.word == %[2]s.word", x.code, y.code), typ: shape.GoBool}, pos)
	f.comparisonDepth++
	defer func() { f.comparisonDepth-- }()
	for _, option := range f.implementers(x.typ, pos) {
		t := option.typ
		if t.Kind == shape.Pointer || t.IsInteger() || t.Size == 0 && isComparable(t) { // Its word is all there is to it.
			continue
		}
		f.block(fmt.Sprintf("if (%s.tag == %d && %s.tag == %[2]d)", x.code, option.tag, y.code), func() {
			switch {
			case !isComparable(t):
				f.panicIf("", pos, "comparing an uncomparable type")
			case f.comparisonDepth > maxComparisonDepth:
				f.panicIf("", pos, fmt.Sprintf("comparing interfaces that are nested more than %d deep", maxComparisonDepth))
			default:
				f.store(same, f.equality(token.EQL, f.fromInterface(x, t, pos), f.fromInterface(y, t, pos), pos), pos)
			}
		})
	}
	return same
}

func isComparable(t *shape.Type) bool {
	switch t.Kind {
	case shape.Slice, shape.Func:
		return false
	case shape.Array:
		return isComparable(t.Elem)
	}
	return !slices.ContainsFunc(t.Fields, func(field shape.Field) bool { return !isComparable(field.Type) })
}
