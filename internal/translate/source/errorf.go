package source

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"strings"
)

// Calls reports whether call calls the function with this full name, such as fmt.Errorf.
func (u *Unit) Calls(call *ast.CallExpr, name string) bool {
	function, ok := u.Uses[NameOf(call.Fun)].(*types.Func)
	return ok && function.FullName() == name
}

// formatVerb matches a verb of package fmt, with its flags, width, precision and argument indices.
var formatVerb = regexp.MustCompile(`(?s)%[-+# 0-9.*\[\]]*.`)

// Wrapped returns the index of the argument that a call of fmt.Errorf wraps with %w, or 0 if it wraps none.
func (u *Unit) Wrapped(call *ast.CallExpr) (int, error) {
	refusal := Refuse(call.Pos(), "use a constant format, with at most one %w and no * or [n]", "this call of fmt.Errorf")
	format := u.Types[call.Args[0]].Value
	if format == nil || format.Kind() != constant.String || call.Ellipsis.IsValid() {
		return 0, refusal
	}
	arg, wrapped := 0, 0
	for _, verb := range formatVerb.FindAllString(constant.StringVal(format), -1) {
		if !strings.HasSuffix(verb, "%") {
			arg++
		}
		wraps := strings.HasSuffix(verb, "w")
		if strings.ContainsAny(verb, "*[") || wraps && (wrapped > 0 || arg >= len(call.Args)) {
			return 0, refusal
		}
		if wraps {
			wrapped = arg
		}
	}
	return wrapped, nil
}

// IsError reports whether t, which may be nil, is known to implement error.
func IsError(t types.Type) bool {
	return t != nil && types.Implements(t, types.Universe.Lookup("error").Type().Underlying().(*types.Interface))
}
