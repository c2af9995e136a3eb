package global

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// freeze returns the value of a frozen variable. For any other it says why it is not frozen.
func (r *Reader) freeze(v *source.Variable) (data *Data, why string) {
	if known := r.frozen[v.Object]; known != nil {
		return known, ""
	}
	if why := v.SetOutsideGo(); why != "" {
		return nil, why
	}
	if v.Value == nil && !v.IsZero {
		return nil, "is set by a call"
	}
	// Another package could assign to an exported sentinel error, but that would only make it another sentinel.
	if !v.IsPrivate() && !v.Standard() && !isSentinel(v) {
		return nil, "is exported, so any package may change it"
	}
	ev := evaluator{Reader: r, Variable: v}
	data = ev.object(v.Value, v.Shape(v.Object.Type()))
	if ev.why != "" {
		return nil, ev.why
	}
	if change := findChange(v, levels(data)); change.IsValid() && !v.Standard() {
		return nil, "may be changed at " + source.Line(change)
	}
	r.frozen[v.Object] = data
	return data, ""
}

// isSentinel reports whether v is an error from errors.New or fmt.Errorf, or another name for one.
func isSentinel(v *source.Variable) bool {
	if call, ok := ast.Unparen(v.Value).(*ast.CallExpr); ok {
		return v.Calls(call, "errors.New") || v.Calls(call, "fmt.Errorf")
	}
	other := namedVariable(v.Env, v.Value)
	return other != nil && isSentinel(other)
}

// namedVariable returns the package variable that e names, or nil.
func namedVariable(env *source.Env, e ast.Expr) *source.Variable {
	e = ast.Unparen(e)
	if v, ok := env.Uses[source.NameOf(e)].(*types.Var); ok && source.IsGlobal(v) && source.Uninstantiated(e) == e {
		return env.Program.Variable(v)
	}
	return nil
}

// levels returns the most writable objects that lie on a chain of references from data.
func levels(data *Data) int {
	most := 0
	for _, link := range data.Links {
		if link.Target != nil && link.Target.writable {
			most = max(most, levels(link.Target)+1)
		} else if link.Target != nil {
			most = max(most, levels(link.Target))
		}
	}
	return most
}

// evaluator works out one variable's initialiser.
type evaluator struct {
	*Reader
	*source.Variable
	objects int    // How many it has made.
	why     string // Why the initialiser is not constant, or "" if it is so far.
}

func (ev *evaluator) fail(e ast.Expr) {
	if ev.why == "" {
		ev.why = fmt.Sprintf("depends on %.60s, which is not constant", types.ExprString(e))
	}
}

// object returns a new object of type t that holds the value of e. If e is nil, that is the zero value.
func (ev *evaluator) object(e ast.Expr, t *shape.Type) *Data {
	data := ev.blank(t.Size)
	if e != nil {
		ev.set(place{data, 0}, e, t)
	}
	return data
}

func (ev *evaluator) blank(size int) *Data {
	ev.objects++
	data := ev.allocate(fmt.Sprint(ev.Symbol(), "#", ev.objects), size)
	if data == nil {
		ev.why = tooLarge.cause
		return &Data{Links: map[int]Link{}}
	}
	return data
}

// set puts the value of e, converted to the type t, at p.
func (ev *evaluator) set(p place, e ast.Expr, t *shape.Type) {
	e = ast.Unparen(e)
	known, own := ev.Types[e], ev.Shape(ev.TypeOf(e))
	other := namedVariable(ev.Env, e)
	switch {
	case ev.why != "" || known.IsNil():
	case t.Holds&shape.Unknown != 0 || own.Holds&shape.Unknown != 0:
		ev.fail(e)
	case t.Kind == shape.Interface && own.Kind != shape.Interface:
		if value := ev.object(e, own); ev.why == "" {
			p.setInterface(own, value)
		}
	case known.Value != nil && known.Value.Kind() != constant.Unknown:
		setConstant(p, known.Value, t)
	case other != nil:
		if data := ev.other(other); data != nil {
			p.setCopy(data)
		}
	default:
		ev.setCompound(p, e, t)
	}
}

// other returns the value of another variable that the initialiser uses, or nil if that is not frozen.
func (ev *evaluator) other(v *source.Variable) *Data {
	data, why := ev.freeze(v)
	if why != "" {
		ev.why = fmt.Sprintf("depends on %s, which %s", v.FullName(), why)
	}
	return data
}

// setCompound is set for an expression that is neither a constant nor a variable.
func (ev *evaluator) setCompound(p place, e ast.Expr, t *shape.Type) {
	switch e := e.(type) {
	case *ast.CompositeLit:
		ev.setLiteral(p, e, t)
		return
	case *ast.CallExpr:
		ev.setCall(p, e, t)
		return
	case *ast.UnaryExpr:
		if literal, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok && e.Op == token.AND {
			ev.setLiteral(p, literal, t)
			return
		}
		if other := namedVariable(ev.Env, e.X); other != nil && e.Op == token.AND {
			if data := ev.other(other); data != nil {
				data.writable = true
				p.Links[p.offset] = Link{Target: data}
			}
			return
		}
	}
	if fn := ev.function(e); fn != nil {
		p.Links[p.offset] = Link{Func: fn}
		return
	}
	ev.fail(e)
}

// function returns the function that e is or names, or nil.
func (ev *evaluator) function(e ast.Expr) (fn *source.Function) {
	name := source.NameOf(e)
	if literal, ok := e.(*ast.FuncLit); ok {
		fn, _ = ev.Literal(literal)
	} else if object, ok := ev.Uses[name].(*types.Func); ok && object.Signature().Recv() == nil {
		fn, _ = ev.Declared(name)
	}
	return fn
}

func (ev *evaluator) setLiteral(p place, literal *ast.CompositeLit, t *shape.Type) {
	indices, length := ev.indices(literal, t)
	switch t.Kind {
	case shape.Pointer:
		target := ev.blank(t.Target().Size)
		target.writable = true
		p.Links[p.offset] = Link{Target: target}
		ev.setLiteral(place{target, 0}, literal, t.Target())
		return
	case shape.Slice:
		elements := ev.blank(length * t.Target().Size)
		elements.writable = true
		p.setSlice(elements, length, length)
		p, t = place{elements, 0}, shape.ArrayOf(length, t.Target())
	case shape.Other: // It is a map, which stays out of an operator's reach.
		return
	}
	for i, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
		}
		switch index := indices[i]; {
		case index < 0:
			ev.fail(literal)
		case t.Kind == shape.Struct:
			ev.set(p.plus(t.Fields[index].Offset), element, t.Fields[index].Type)
		default:
			ev.set(p.plus(index*t.Elem.Size), element, t.Elem)
		}
	}
}

// indices returns which field or element each entry of a literal sets, or -1 if that is not known, and one more than
// the highest of those.
func (ev *evaluator) indices(literal *ast.CompositeLit, t *shape.Type) (indices []int, length int) {
	next := 0
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			next = ev.keyIndex(pair.Key, t)
		}
		indices = append(indices, next)
		next++
		length = max(length, next)
	}
	return indices, length
}

func (ev *evaluator) keyIndex(key ast.Expr, t *shape.Type) int {
	if name, ok := key.(*ast.Ident); ok && t.Kind == shape.Struct {
		return slices.IndexFunc(t.Fields, func(field shape.Field) bool { return field.Name == name.Name })
	}
	if c := ev.Types[key].Value; c != nil && constant.ToInt(c).Kind() == constant.Int {
		index, _ := constant.Int64Val(constant.ToInt(c))
		return int(index)
	}
	return -1
}

// setCall is set for a conversion, or a call that makes a sentinel error.
func (ev *evaluator) setCall(p place, call *ast.CallExpr, t *shape.Type) {
	switch {
	case ev.Calls(call, "errors.New"):
		ev.setError(p, ev.Program.LookupType("errors", "errorString"), call.Args[0])
	case ev.Calls(call, "fmt.Errorf"):
		i, err := ev.Wrapped(call)
		if err != nil {
			ev.fail(call)
		}
		ev.setError(p, ev.Program.LookupType("fmt", "formatted"), slices.Concat([]ast.Expr{nil}, call.Args[1:])[i])
	case !ev.Types[call.Fun].IsType():
		ev.fail(call)
	default:
		ev.setConversion(p, call, t)
	}
}

// setError puts at p an error that points to a struct of type t, whose only field has the value of e or is zero.
func (ev *evaluator) setError(p place, t *shape.Type, e ast.Expr) {
	p.Links[p.offset] = Link{Type: shape.PointerTo(t)}
	p.Links[p.offset+shape.Word] = Link{Target: ev.object(e, t.Fields[0].Type)}
}

func (ev *evaluator) setConversion(p place, call *ast.CallExpr, t *shape.Type) {
	operand := ev.Types[call.Args[0]]
	switch from := ev.Shape(operand.Type); {
	case operand.IsNil() || t.Kind == shape.Interface || from.Decl == t.Decl:
		ev.set(p, call.Args[0], t)
	case operand.Value != nil && from.Kind == shape.String && t.Kind == shape.Slice && t.Target().Size == 1:
		text := constant.StringVal(operand.Value)
		elements := ev.blank(len(text))
		elements.writable = true
		copy(elements.Bytes, text)
		p.setSlice(elements, len(text), len(text))
	default:
		ev.fail(call)
	}
}

func setConstant(p place, c constant.Value, t *shape.Type) {
	switch t.Kind {
	case shape.Bool:
		if constant.BoolVal(c) {
			put(p, 1, 1)
		}
	case shape.Int:
		n, _ := constant.Int64Val(constant.ToInt(c))
		put(p, uint64(n), t.Size)
	case shape.Uint:
		n, _ := constant.Uint64Val(constant.ToInt(c))
		put(p, n, t.Size)
	case shape.Float:
		// A constant that underflows is positive zero, whatever its sign.
		single, _ := constant.Float32Val(constant.ToFloat(c))
		double, _ := constant.Float64Val(constant.ToFloat(c))
		if t.Size == 4 && single != 0 {
			put(p, uint64(math.Float32bits(single)), 4)
		} else if t.Size == 8 && double != 0 {
			put(p, math.Float64bits(double), 8)
		}
	case shape.Complex:
		setConstant(p, constant.Real(c), t.Elem)
		setConstant(p.plus(t.Elem.Size), constant.Imag(c), t.Elem)
	case shape.String:
		p.setString(constant.StringVal(c))
	}
}
