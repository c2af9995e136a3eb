package lower

import (
	"go/constant"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// intrinsic returns the results of a call of fn, and true, if fn is implemented here or in the prelude instead of being
// translated from its source.
func (f *function) intrinsic(fn *source.Function, args []value, pos token.Pos) ([]value, bool) {
	switch {
	case fn.Standard() && fn.Name == "refuse": // With this, an overlay marks what it cannot do.
		f.refuse(pos, constant.StringVal(args[1].constant), "%s", constant.StringVal(args[0].constant))
	case IsInPrelude(fn):
		return []value{f.evaluateInOrder(f.standardCall(fn, args), pos)}, true
	case fn.Path() == shape.DevicePackage && slices.Contains(spanFunctions, fn.Name) && args[0].typ.Kind == shape.Span:
		return f.spanCall(fn.Name, args[0], args[1:], pos), true
	case fn.Path() == module.Path+"/internal/hashtable" && fn.Name == "Hash":
		return []value{f.hash(args[0], args[1], pos)}, true
	case fn.Path() == shape.TextPackage:
		return []value{f.stringInSpan(args[0], pos)}, true
	}
	return nil, false
}

// inPrelude lists the functions of this module's packages that the prelude defines in place of their source.
var inPrelude = map[string][]string{
	module.Path + "/math32": {
		"Acos", "Asin", "Atan", "Atan2", "Cbrt", "Cos", "Cosh", "Erf", "Erfc", "Exp", "Exp2", "Expm1", "FMA", "Hypot",
		"Log", "Log10", "Log1p", "Log2", "Mod", "Pow", "Rsqrt", "Sin", "Sinh", "Tan", "Tanh",
	},
	module.Path + "/ops": {"halfFromSingle", "singleFromHalf"},
}

// hasFloat32Form lists the functions of package math that the prelude also defines for float32. The value says whether
// the float64 result for float32 arguments is exactly a float32. That of Sqrt is not, but it rounds to the float32
// result.
var hasFloat32Form = map[string]bool{
	"Abs": true, "Ceil": true, "Copysign": true, "Floor": true, "Round": true, "RoundToEven": true, "Trunc": true, "Sqrt": false,
}

// standardCall returns a call of a function that the prelude defines, in the header named after its package.
func (f *function) standardCall(fn *source.Function, args []value) value {
	pkg := path.Base(fn.Path())
	v := f.preludeCall(pkg, pkg+"::"+fn.Name, fn.Shape(fn.Signature.Results().At(0).Type()), args...)
	if exact, ok := hasFloat32Form[fn.Name]; ok && !slices.ContainsFunc(args, func(arg value) bool { return !arg.exactAsFloat32 }) {
		var singles []value
		for _, arg := range args {
			singles = append(singles, value{code: arg.asFloat32})
		}
		v.asFloat32 = f.preludeCall(pkg, pkg+"::"+fn.Name, float32Type, singles...).code
		v.exactAsFloat32 = exact
	}
	if strings.HasPrefix(pkg, "math") && fn.Name != "Abs" && !strings.HasSuffix(fn.Name, "bits") {
		f.cost += expensive
		if _, isSimple := hasFloat32Form[fn.Name]; !isSimple && fn.Name != "FMA" {
			f.instructions += mathInstructions
		}
	}
	if pkg == "bits" && v.typ.Kind == shape.Int {
		v.valueRange = between(0, 8*args[0].typ.Size) // The result is a count of bits.
	}
	return v
}
