package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

type writer struct {
	imports map[string]string // Names, by import path.
}

func (w writer) qualifier(p *types.Package) string {
	if w.imports[p.Path()] == "" {
		w.imports[p.Path()] = fmt.Sprintf("%s_%d", p.Name(), len(w.imports))
	}
	return w.imports[p.Path()]
}

func (w writer) spell(t types.Type) string { return types.TypeString(t, w.qualifier) }

// operator returns the source that adds a case for f, or "" unless f takes and returns plain data.
func (w writer) operator(f *types.Func) string {
	signature := instantiated(f.Signature())
	if signature == nil {
		return ""
	}
	params := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		params = slices.Insert(params, 0, signature.Recv())
	}
	var inputs, outputs, args, results, stores []string
	for i, param := range params {
		field, arg := w.argument(param.Type())
		if field == "" {
			return ""
		}
		inputs = append(inputs, fmt.Sprintf("A%d %s", i, field))
		arg = fmt.Sprintf(arg, fmt.Sprint("in.A", i))
		switch f.Name() + "." + param.Name() { // Outside their domains, these differ between platforms or never return.
		case "Add.carry", "Add32.carry", "Add64.carry", "Sub.borrow", "Sub32.borrow", "Sub64.borrow":
			arg += " & 1"
		case "MulModWithReciprocal.mu":
			arg = fmt.Sprintf("new(%s.Reciprocal(%s))", w.qualifier(f.Pkg()), args[i-1])
		}
		args = append(args, arg)
	}
	for i, result := range slices.Collect(signature.Results().Variables()) {
		field, store := w.result(result.Type())
		if field == "" {
			return ""
		}
		outputs = append(outputs, fmt.Sprintf("R%d %s", i, field))
		results = append(results, fmt.Sprint("r", i))
		stores = append(stores, fmt.Sprintf("out.R%d = "+store+"\n", i, results[i]))
	}
	if params == nil {
		return ""
	}

	call := w.qualifier(f.Pkg()) + "." + f.Name()
	if signature.Recv() != nil {
		call, args = "("+args[0]+")."+f.Name(), args[1:]
	}
	call += "(" + strings.Join(args, ", ") + map[bool]string{true: "..."}[signature.Variadic()] + ")"
	if results != nil {
		call = strings.Join(results, ", ") + " := " + call
	}
	return fmt.Sprintf(`
func init() {
	type input struct { %s }
	add(%q, %q, func(in input, _ uint8) (out struct { In input; %s }) {
		%s
		%sout.In = in
		return out
	})
}
`, strings.Join(inputs, "; "), f.Pkg().Path(), f.FullName(), strings.Join(outputs, "; "), call, strings.Join(stores, ""))
}

// instantiated returns a signature with int or []int for any type parameters, or nil if neither will do.
func instantiated(signature *types.Signature) *types.Signature {
	var args []types.Type
	for param := range signature.TypeParams().TypeParams() {
		if strings.Contains(param.Constraint().String(), "[]") {
			args = append(args, types.NewSlice(types.Typ[types.Int]))
		} else {
			args = append(args, types.Typ[types.Int])
		}
	}
	if args == nil {
		return signature
	}
	instance, _ := types.Instantiate(nil, signature, args, true)
	signature, _ = instance.(*types.Signature)
	return signature
}

// argument returns the type of the field from which an argument of type t is made, and a format that makes it.
func (w writer) argument(t types.Type) (field, format string) {
	switch underlying := t.Underlying().(type) {
	case *types.Slice:
		if isElement(underlying.Elem()) {
			return "list[" + w.spell(underlying.Elem()) + "]", "(" + w.spell(t) + ")(%s.slice())"
		}
	case *types.Pointer:
		if isElement(underlying.Elem()) {
			return w.spell(underlying.Elem()), "&%s"
		}
	}
	switch {
	case t.String() == "time.Time":
		return "instant", "%s.time()"
	case t.Underlying() == types.Typ[types.String]:
		return "list[byte]", w.spell(t) + "(%s.slice())"
	case isElement(t):
		return w.spell(t), "%s"
	}
	return "", ""
}

// result is the inverse of argument.
func (w writer) result(t types.Type) (field, format string) {
	switch underlying := t.Underlying().(type) {
	case *types.Slice:
		if isElement(underlying.Elem()) {
			return "list[" + w.spell(underlying.Elem()) + "]", "listOf(%s)"
		}
		if underlying.Elem().String() == "string" || underlying.Elem().String() == "[]byte" {
			return "list[byte]", "joined(%s)"
		}
	case *types.Pointer:
		if isElement(underlying.Elem()) {
			return w.spell(underlying.Elem()), "valueAt(%s)"
		}
	}
	switch {
	case t.String() == "time.Time":
		return "instant", "instantOf(%s)"
	case t.String() == "error":
		return "bool", "%s != nil"
	case t.Underlying() == types.Typ[types.String]:
		return "list[byte]", "listOf([]byte(%s))"
	case isElement(t):
		return w.spell(t), "%s"
	}
	return "", ""
}

// isElement reports whether t is made of numbers and booleans, and another package can name it.
func isElement(t types.Type) bool {
	named, isNamed := t.(*types.Named)
	return (!isNamed || named.Obj().Exported()) && isPointerFree(t)
}

func isPointerFree(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsNumeric|types.IsBoolean) != 0
	case *types.Array:
		return isPointerFree(t.Elem())
	case *types.Struct:
		return t.NumFields() > 0 && !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !isPointerFree(f.Type()) })
	}
	return false
}
